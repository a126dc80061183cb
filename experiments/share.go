package experiments

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"time"

	"conan.example/conan/internal/results"
)

// A campaign shorter than this may end before any fault has fired, and so could not test.
const leastShare = 15 * time.Second

// withShare limits a piece to what the earlier repetitions have left of the total time. It reports false if that is too little to use.
func (s *Schedule) withShare(c piece) (_ piece, some bool, err error) {
	if c.TotalTime == 0 {
		return c, true, nil
	}
	left := c.TotalTime
	for repetition := 1; repetition < c.Repetition; repetition++ {
		earlier, err := results.ReadCampaign(filepath.Join(s.Out, filepath.Dir(c.Dir), strconv.Itoa(repetition)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c, false, err
		}
		left -= time.Duration(earlier.Seconds * float64(time.Second))
	}
	if c.Experiment = new(*c.Experiment); c.Time == 0 || left < c.Time {
		c.Time = left
	}
	return c, c.Repetition == 1 || left >= leastShare, nil
}
