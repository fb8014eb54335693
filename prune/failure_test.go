package prune

import (
	"slices"
	"strings"
	"testing"
)

func overflow(prompt, window int) Failure { return Failure{FailureOverflow, prompt, window} }

var errorsAsWorded = []struct {
	message string
	want    Failure
}{
	{`400 {"error":{"message":"prompt is too long: 213462 tokens > 200000 maximum"}}`, overflow(213462, 200000)},
	{"prompt is too long: 200,429 tokens > 200,000 maximum", overflow(200429, 200000)},
	{"input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000", overflow(188240, 200000)},
	{`413 {"type":"request_too_large","message":"Request exceeds the maximum size"}`, overflow(0, 0)},
	{"Request exceeds the limit of 33554432 bytes", overflow(0, 0)},
	{"413 status code (no body)", overflow(0, 0)},
	{"Unhandled stop reason: model_context_window_exceeded", overflow(0, 0)},
	{"ValidationException: Input is too long for requested model.", overflow(0, 0)},
	{"Your input exceeds the context window of this model.", overflow(0, 0)},
	{"maximum context length is 128000 tokens. However, your messages resulted in 130000 tokens",
		overflow(130000, 128000)},
	{"maximum context length is 8192 tokens. However, you requested 9000 tokens (8000 in the messages, 1000 in the " +
		"completion)", overflow(8000, 8192)},
	{"Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in 300123 tokens.",
		overflow(300123, 272000)},
	{"This endpoint's maximum context length is 163840 tokens. However, you requested about 170000 tokens",
		overflow(170000, 163840)},
	{"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)",
		overflow(1196265, 1048575)},
	{"The input token count exceeds the maximum number of tokens allowed 1048576.", overflow(0, 1048576)},
	{"This model's maximum prompt length is 131072 but the request contains 537812 tokens.", overflow(537812, 131072)},
	{"400 request (70000 tokens) exceeds the available context size (65536 tokens)", overflow(70000, 65536)},
	{`{"type":"exceed_context_size_error","n_prompt_tokens":9000,"n_ctx":8192}`, overflow(9000, 8192)},
	{"Context size has been exceeded.", overflow(0, 0)},
	{"Cannot truncate prompt with n_keep: 15000 >= n_ctx: 4096", overflow(15000, 4096)},
	{"You passed 32769 input tokens and requested 0 output tokens. However, the model's context length is only 32768",
		overflow(32769, 32768)},
	{"The decoder prompt (length 5000) is longer than the maximum model length of 4096.", overflow(5000, 4096)},
	{"The input (140000 tokens) is longer than the model's context length (131072 tokens).", overflow(140000, 131072)},
	{"InvalidParameter: Range of input length should be [1, 98304]", overflow(0, 98304)},
	{"Your request exceeded model token limit: 262144 (requested: 291351)", overflow(291351, 262144)},
	{"Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum context length",
		overflow(40000, 32768)},
	{"prompt too long; exceeded max context length by 1234 tokens", overflow(0, 0)},
	{"The prompt is too long: 207601, model maximum context length: 202752", overflow(207601, 202752)},
	{"prompt token count of 130000 exceeds the limit of 128000", overflow(130000, 128000)},
	{"invalid params, context window exceeds limit (2013)", overflow(0, 0)},
	{"Please reduce the length of the messages. Current length is 9000 while limit is 8192", overflow(9000, 8192)},
	{"The input (140000 tokens) is too long", overflow(140000, 0)},
	{"A prompt of 9,000 tokens is too large", overflow(9000, 0)},
	{"The prompt you sent is too long", overflow(0, 0)},
	{"context-length exceeded", overflow(0, 0)},
	{"Input message too long", overflow(0, 0)},
	{"Your request is way too large", overflow(0, 0)},
	{"Too long prompt", overflow(0, 0)},
	{"The request you have sent is too large", overflow(0, 0)},
	{"Your prompt has become too long", overflow(0, 0)},
	{"Input for this model is too long", overflow(0, 0)},
	{"The prompt (total length 140000) is too long to fit (context length 131072).", overflow(140000, 131072)},
	{"maximum context length: 128,000 tokens; received 130,500 tokens", overflow(130500, 128000)},
	{"Request exceeds the 128000-token context window", overflow(0, 128000)},
	{"input length is out of range [1, 30720]", overflow(0, 30720)},
	{"The length of the input is out of range", overflow(0, 0)},
	{"the size of the context was exceeded", overflow(0, 0)},
	{"maxContextLength exceeded", overflow(0, 0)},
	{"Prompt exceeds max length", overflow(0, 0)},
	{"Context overflow: prompt too large for the model.", overflow(0, 0)},
	{"prompt is too long: 99999999999999999999 tokens > 200000 maximum", overflow(0, 200000)},
	{`400: API error occurred: Status 400 Body: {"message":"prompt is too long: 213462 tokens \u003e 200000 maximum"}`,
		overflow(213462, 200000)},
	{"Input length (265330) exceeds model's maximum context length (262144).", overflow(265330, 262144)},
	{"Input length 131393 exceeds the maximum allowed input length of 131040 tokens.", overflow(131393, 131040)},
	{"Prompt has 256468 tokens, but the configured context size is 256000 tokens", overflow(256468, 256000)},
	{"Your prompt exceeds this model's limit of 32768 tokens", overflow(0, 32768)},
	{"too many tokens: total number of tokens in the prompt cannot exceed 128000", overflow(0, 0)},
	{"Total tokens of image and text exceed max message tokens.", overflow(0, 0)},
	{"Invalid request: total message size 5943865 is too large", overflow(0, 0)},
	{"413 <html><head><title>413 Request Entity Too Large</title></head></html>", overflow(0, 0)},
	{"Input is longer than the model allows", overflow(0, 0)},
	{"Input token limit exceeded", overflow(0, 0)},
	{"model_max_prompt_tokens_exceeded", overflow(0, 0)},
	{"Exceeded maximum context", overflow(0, 0)},
	{"输入长度超过限制", overflow(0, 0)},

	{"413 Request too large for model on tokens per minute (TPM): Limit 6000, Requested 9000",
		Failure{Kind: FailureLimit}},
	{"This request would exceed the rate limit of 30,000 input tokens. Reduce the prompt length",
		Failure{Kind: FailureLimit}},
	{"402 This request requires more credits, or fewer max_tokens", Failure{Kind: FailureLimit}},
	{"402 Prompt tokens limit exceeded: 20000 > 10000", Failure{Kind: FailureLimit}},
	{"ThrottlingException: Too many tokens, please wait", Failure{Kind: FailureLimit}},
	{"You have hit your usage limit (plus plan)", Failure{Kind: FailureLimit}},
	{"账户余额不足", Failure{Kind: FailureLimit}},
	{"You've reached your limit", Failure{Kind: FailureLimit}},
	{"403 Key limit exceeded", Failure{Kind: FailureLimit}},
	{`{"error":{"code":429}}`, Failure{Kind: FailureLimit}},
	{"429 Input tokens exceed the limit of your plan", Failure{Kind: FailureLimit}},
	{"401 Insufficient balance", Failure{Kind: FailureLimit}},
	{"403 用户额度不足", Failure{Kind: FailureLimit}},
	{"You have exhausted your capacity on this model.", Failure{Kind: FailureLimit}},
	{"400 Budget has been exceeded! Current cost: 10.2", Failure{Kind: FailureLimit}},
	{"Daily token limit exceeded", Failure{Kind: FailureLimit}},

	{"401 Invalid Authentication", Failure{Kind: FailureAuth}},
	{"req_94017 failed with status 401", Failure{Kind: FailureAuth}},
	{"Your key has expired", Failure{Kind: FailureAuth}},
	{"Not logged in", Failure{Kind: FailureAuth}},
	{"HTTP 403: no", Failure{Kind: FailureAuth}},
	{"OAuth token has expired", Failure{Kind: FailureAuth}},
	{`No API key found for provider "openai"`, Failure{Kind: FailureAuth}},

	{"", Failure{Kind: FailureOther}},
	{"Connection error.", Failure{Kind: FailureOther}},
	{"529 overloaded_error", Failure{Kind: FailureOther}},
	{"context deadline exceeded", Failure{Kind: FailureOther}},
	{"The input image is too large", Failure{Kind: FailureOther}},
	{"The request took too long", Failure{Kind: FailureOther}},
	{"Invalid 'input[3].call_id': string too long", Failure{Kind: FailureOther}},
	{"400 messages.413.content.0: image exceeds 5 MB maximum", Failure{Kind: FailureOther}},
	{"500 internal error 4013", Failure{Kind: FailureOther}},
	{`502 <html><body>Bad gateway <a href="/billing">Account</a></body></html>`, Failure{Kind: FailureOther}},
	{"503 no answer from the load balancer", Failure{Kind: FailureOther}},
	{"Request exceeded the maximum duration of 300 seconds", Failure{Kind: FailureOther}},
	{"Request exceeded max retries", Failure{Kind: FailureOther}},
	{"Output token limit reached", Failure{Kind: FailureOther}},
}

func TestErrorsAreClassifiedInAnyWording(t *testing.T) {
	for _, c := range errorsAsWorded {
		if got := (&Reply{Stop: StopError, Error: c.message}).Failure(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.message, got, c.want)
		}
	}
}

func TestAFailuresMessageReadsAsTheSameFailure(t *testing.T) {
	for _, c := range errorsAsWorded {
		for _, room := range []int{0, len(c.message), 1000} {
			message := c.want.Message(room)
			if ClassifyError(message) != c.want || ClassifyError(message+" xxx xx") != c.want {
				t.Errorf("%q does not read as %v", message, c.want)
			}
		}
		if message := c.want.Message(len(c.message)); len(message) > len(c.message) {
			t.Errorf("%q is longer than %q", message, c.message)
		}
	}
}

func TestOnlyAFailedReplyHasAFailure(t *testing.T) {
	for reply, want := range map[Reply]FailureKind{
		{Stop: StopDone, Error: "prompt is too long"}:  "",
		{Stop: StopAborted, Error: "429"}:              "",
		{Stop: StopAborted, Error: "Context overflow"}: FailureOverflow,
	} {
		if got := reply.Failure().Kind; got != want {
			t.Errorf("%v: got %q, want %q", reply, got, want)
		}
	}
}

func TestEveryPhraseIsFoundWhereverItStands(t *testing.T) {
	for _, phrase := range slices.Concat(sureLimitPhrases, limitPhrases, authPhrases, overflowPhrases, excessWords) {
		shouted := strings.ReplaceAll(strings.ToUpper(phrase), " ", "_")
		for _, message := range []string{phrase, shouted, "é" + shouted + "!"} {
			if !newErrorText(message).holdsAny([]string{phrase}) {
				t.Errorf("%q is not found in %q", phrase, message)
			}
		}
		if apart := phrase[1:] + "#" + phrase[:2]; newErrorText(apart).holdsAny([]string{phrase}) {
			t.Errorf("%q is found in %q", phrase, apart)
		}
	}
}
