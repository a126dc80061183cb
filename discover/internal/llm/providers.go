package llm

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// chatBody is a request with the one field that go-openai lacks.
type chatBody struct {
	openai.ChatCompletionRequest
	Thinking *thinking `json:"thinking,omitempty"`
}

type thinking struct {
	Type string `json:"type"`
}

// thinking turns off GLM's thinking, which is on by default and would use up the limit on the answer.
// It is nil for other models, and for a server that has refused it.
func (c *Client) thinking() *thinking {
	if !strings.Contains(strings.ToLower(c.Model), "glm") || c.mustThink.Load() {
		return nil
	}
	return &thinking{"disabled"}
}

// outOfCredit knows OpenAI's and GLM's errors for an empty account. Both come as a 429, which no wait mends.
func outOfCredit(err *openai.APIError) bool {
	return err != nil && (err.Type == "insufficient_quota" || fmt.Sprint(err.Code) == "1113")
}

// withAzureKey repeats the key in the header that Azure reads. It is called for each hop of a redirect:
// net/http keeps Authorization from another host, but would pass on a header that it does not know.
func withAzureKey(request *http.Request) *http.Request {
	key, hasKey := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	if !hasKey || !request.URL.Query().Has("api-version") {
		return request
	}
	request = request.Clone(request.Context())
	request.Header.Set("Api-Key", key)
	return request
}
