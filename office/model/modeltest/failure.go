package modeltest

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"deskforce/office/model"
)

type failureKind int

const (
	none failureKind = iota
	plainStatus
	invalid
	badKey
	unknownModel
	rateLimit
	emptyAccount
	overflow
	tooLarge
)

// A failure is a call refused with an HTTP status.
type failure struct {
	kind   failureKind
	status int
	wait   time.Duration
	detail string
}

// A wording is how one provider puts a failure.
type wording struct {
	status        int
	code, message string
}

// usual returns OpenAI's wording, which other servers copy.
func (f failure) usual(c Call) wording {
	switch f.kind {
	case invalid:
		return wording{400, "invalid_request_error", f.detail}
	case badKey:
		return wording{401, "invalid_api_key", "Incorrect API key provided: " + f.detail}
	case unknownModel:
		return wording{404, "model_not_found", "The model " + c.id() + " does not exist"}
	case rateLimit:
		return wording{429, "rate_limit_exceeded", "Rate limit reached"}
	case emptyAccount:
		return wording{429, "insufficient_quota", "You exceeded your current quota"}
	case tooLarge:
		return wording{429, "rate_limit_exceeded", "Request too large on tokens per min (TPM): Limit 30000, Requested 41250."}
	case overflow:
		return wording{400, "context_length_exceeded", "Your input exceeds the context window of this model"}
	}
	return wording{f.status, "server_error", http.StatusText(f.status)}
}

// own returns the provider's wording where it differs from the usual one.
func (f failure) own(provider string) wording {
	return map[string]map[failureKind]wording{
		model.Anthropic: {
			badKey:       {401, "authentication_error", "invalid x-api-key"},
			unknownModel: {404, "not_found_error", "model not found"},
			rateLimit:    {429, "rate_limit_error", "This request would exceed your rate limit"},
			emptyAccount: {429, "rate_limit_error", "enforced_spend_limit_reached"},
			overflow:     {400, "invalid_request_error", "prompt is too long"},
		},
		model.Gemini: {
			badKey:       {400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."},
			unknownModel: {404, "NOT_FOUND", "The model is not found"},
			rateLimit:    {429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details."},
			emptyAccount: {402, "PAYMENT_REQUIRED", "Your prepayment is depleted."},
			overflow:     {400, "INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens allowed"},
		},
		model.XAI: {
			badKey:       {400, "Client specified an invalid argument", "Incorrect API key provided: " + f.detail},
			rateLimit:    {429, "Some resource has been exhausted", "Too many requests"},
			emptyAccount: {429, "Some resource has been exhausted", "Your team has used all available credits"},
			overflow:     {400, "Client specified an invalid argument", "This model's maximum prompt length is exceeded"},
		},
		model.OpenRouter: {
			unknownModel: {400, "", "That is not a valid model ID"},
			emptyAccount: {402, "", "Insufficient credits"},
			overflow:     {400, "", "This endpoint's maximum context length is exceeded"},
		},
		model.Custom: {
			overflow: {400, "exceed_context_size_error", "the request exceeds the available context size"},
		},
	}[provider][f.kind]
}

func (f failure) write(w http.ResponseWriter, c Call) {
	said := cmp.Or(f.own(c.provider), f.usual(c))
	code, message := quote(said.code), quote(said.message)
	w.Header().Set("Content-Type", "application/json")
	if f.wait > 0 && c.provider != model.Gemini {
		if f.wait%time.Second == 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(f.wait.Seconds())))
		} else {
			w.Header().Set("Retry-After-Ms", fmt.Sprint(math.Ceil(f.wait.Seconds()*1000)))
		}
	}
	w.WriteHeader(said.status)
	switch c.provider {
	case model.Anthropic:
		fmt.Fprintf(w, `{"type":"error","error":{"type":%s,"message":%s},"request_id":"req_1"}`, code, message)
	case model.Gemini:
		fmt.Fprintf(w, `[{"error":{"code":%d,"message":%s,"status":%s,"details":[{"retryDelay":"%gs"}]}}]`, said.status, message, code, f.wait.Seconds())
	case model.XAI:
		fmt.Fprintf(w, `{"code":%s,"error":%s}`, code, message)
	case model.OpenRouter:
		fmt.Fprintf(w, `{"error":{"code":%d,"message":"Provider returned error","metadata":{"raw":%s}}}`, said.status, quote(`{"error":{"message":`+message+`}}`))
	default:
		fmt.Fprintf(w, `{"error":{"message":%s,"type":%s,"param":null,"code":%[2]s}}`, message, code)
	}
}

// stream sends the failure as an event, after a status of 200 and the stream's opening.
func (f failure) stream(w http.ResponseWriter, c Call, opening string) {
	said := cmp.Or(f.own(c.provider), f.usual(c))
	if f.wait > 0 {
		said.message += fmt.Sprintf(". Please try again in %v.", f.wait)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, opening, said.event(c.provider))
}

// event returns the wording as the provider puts it inside a stream.
func (said wording) event(provider string) string {
	code, message := quote(said.code), quote(said.message)
	switch provider {
	case model.OpenAI:
		return event("response.failed", `"response":{"status":"failed","error":{"code":%s,"message":%s},"usage":null}`, code, message)
	case model.XAI:
		return event("error", `"code":%d,"message":%s`, said.status, message)
	case model.Anthropic:
		return event("error", `"error":{"type":%s,"message":%s}`, code, message)
	case model.OpenRouter:
		return fmt.Sprintf(`data: {"id":"gen-1","error":{"code":%d,"message":%s},"choices":[{"delta":{},"finish_reason":"error"}]}`+"\n\n", said.status, message)
	case model.Gemini:
		return fmt.Sprintf(`data: {"error":{"code":%d,"message":%s,"status":%s}}`+"\n\n", said.status, message, code)
	}
	return fmt.Sprintf(": busy\n\n"+`data: {"error":{"type":%s,"message":%s}}`+"\n\n", code, message)
}
