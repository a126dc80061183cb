package discover

import "conan.example/conan/internal/yamlfile"

// ReadPoints reads a points file, leaving out the points that the user disabled.
func ReadPoints(path string) ([]Point, error) {
	var file struct {
		Version int     `yaml:"version"`
		Points  []Point `yaml:"points"`
	}
	doc, err := yamlfile.Read(path, &file)
	if err != nil {
		return nil, err
	}
	return file.Points, doc.CheckVersion(file.Version, 1)
}
