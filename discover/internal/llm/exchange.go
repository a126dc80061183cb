package llm

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// An exchange keeps the parts of a response that go-openai's errors leave out.
type exchange struct {
	status     int
	retryAfter time.Duration
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	response, err := guarded.Do(request)
	if err != nil {
		return nil, err
	}
	if err := surfaceError(response); err != nil {
		return nil, err
	}
	e.status = response.StatusCode
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		e.retryAfter = time.Duration(min(seconds, 1e9) * float64(time.Second))
	} else if date, err := http.ParseTime(header); err == nil {
		e.retryAfter = time.Until(date)
	}
	return response, nil
}

// surfaceError gives an error that came with status 200, as OpenRouter's do once a model has begun, the status that it names.
func surfaceError(response *http.Response) error {
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	if failure := gjson.GetBytes(body, "error"); response.StatusCode == http.StatusOK && failure.IsObject() {
		if response.StatusCode = int(failure.Get("code").Int()); response.StatusCode < 400 || response.StatusCode > 599 {
			response.StatusCode = http.StatusBadGateway
		}
	}
	return err
}
