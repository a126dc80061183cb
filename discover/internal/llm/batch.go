package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"

	"github.com/google/renameio/v2"
	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"conan.example/conan/discover/internal/prompt"
	"conan.example/conan/internal/bounded"
	"conan.example/conan/internal/exit"
)

// The limits of OpenAI's Batch API on one input file.
const (
	maxBatchRequests = 50_000
	maxBatchMB       = 200
)

// A BatchRequest is one line of a batch's input file.
type BatchRequest struct {
	ID       string
	Messages []prompt.Message
}

// A BatchResult is one line of a batch's output file, or of its file of errors.
type BatchResult struct {
	ID      string
	Reply   Reply
	Failure error
}

// WriteBatch writes requests in the format of OpenAI's Batch API. No server is there to refuse a feature,
// so a reasoning model is known only by its name.
func (c *Client) WriteBatch(path string, requests []BatchRequest) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	reasoning := openai.NewReasoningValidator().Validate(c.request(nil, nil, false)) != nil
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	lines.SetEscapeHTML(false)
	for _, request := range requests {
		body := chatBody{c.request(request.Messages, formats[0], reasoning), c.thinking()}
		line := map[string]any{"custom_id": request.ID, "method": http.MethodPost, "url": openai.BatchEndpointChatCompletions, "body": body}
		if err := lines.Encode(line); err != nil {
			return err
		}
	}
	if len(requests) > maxBatchRequests || text.Len() > maxBatchMB*1e6 {
		return exit.Inputf("%d requests of %d MB are more than a batch takes, which is %d or %d MB; write the likeliest with --max-requests, and the rest after --batch-in",
			len(requests), text.Len()/1e6, maxBatchRequests, maxBatchMB)
	}
	if err := renameio.WriteFile(path, text.Bytes(), 0o644); err != nil {
		return exit.Inputf("writing %s: %w", path, err)
	}
	return nil
}

// checkReplaceable guards answers that were paid for against a --batch-out that was meant to be --batch-in.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return exit.Inputf("%w", err)
	case !info.Mode().IsRegular():
		return exit.Inputf("%s is not a plain file; give --batch-out the name of one", path)
	}
	old, err := bounded.ReadFile(path, maxBatchMB)
	if err != nil || len(old) > 0 && !gjson.GetBytes(old, "body.messages").Exists() {
		return exit.Inputf("%s holds something other than a batch's requests, and is left as it is; give --batch-out another name", path)
	}
	return nil
}

// ReadBatch reads what OpenAI's Batch API returns. The lines may be in any order.
func (c *Client) ReadBatch(path string) ([]BatchResult, error) {
	data, err := bounded.ReadFile(path, maxBatchMB)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return nil, exit.Inputf("%w", err)
	}
	var results []BatchResult
	for values := json.NewDecoder(bytes.NewReader(data)); ; {
		rest := bytes.TrimLeft(data[values.InputOffset():], " \t\r\n")
		if len(rest) == 0 {
			break
		}
		result, err := c.nextResult(values)
		if err != nil {
			return nil, exit.Inputf("%s:%d: %w", path, 1+bytes.Count(data[:len(data)-len(rest)], []byte("\n")), err)
		}
		results = append(results, result)
	}
	if len(results) == 0 {
		return nil, exit.Inputf("%s is empty; --batch-in takes the output file of a batch", path)
	}
	return results, nil
}

func (c *Client) nextResult(values *json.Decoder) (BatchResult, error) {
	var raw json.RawMessage
	if err := values.Decode(&raw); err != nil {
		return BatchResult{}, fmt.Errorf("this line is not JSON: %w", err)
	}
	line := gjson.ParseBytes(raw)
	result := BatchResult{ID: line.Get("custom_id").String()}
	body, status := line.Get("response.body"), line.Get("response.status_code")
	switch {
	case line.Get("body.messages").Exists():
		return result, errors.New("this is a request; --batch-in takes the output file of the batch")
	case result.ID == "":
		return result, errors.New("a result is one JSON object with a custom_id, on a line of its own")
	case line.Get("error").IsObject() || !body.IsObject() || status.Exists() && status.Int() != http.StatusOK:
		cause := cmp.Or(line.Get("error.message").String(), body.Get("error.message").String(), "no reason given")
		result.Failure = fmt.Errorf("its request failed in the batch (%.300s)", printable(c.withoutKey(cause)))
		return result, nil
	}
	var response openai.ChatCompletionResponse
	if err := json.Unmarshal([]byte(body.Raw), &response); err != nil {
		return result, fmt.Errorf("response.body is not a chat completion: %w", err)
	}
	result.Reply, result.Failure = c.replyIn(response)
	return result, nil
}
