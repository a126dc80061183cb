package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// An exchange adds to a request what go-openai cannot send, and keeps the parts of a response that its errors leave out.
type exchange struct {
	query    string
	chat     openai.ChatCompletionRequest
	thinking *thinking

	status     int
	retryAfter time.Duration
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	request.URL.RawQuery = e.query
	if e.thinking != nil {
		body, err := json.Marshal(chatBody{e.chat, e.thinking})
		if err != nil {
			return nil, err
		}
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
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
