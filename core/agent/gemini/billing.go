package gemini

import (
	"errand/core/agent"
	"errand/core/message"
)

const apiKey = "GEMINI_API_KEY"

// Keys implements agent.Biller.
func (Adapter) Keys(string) []string {
	return []string{apiKey, "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT"}
}

// Bill implements agent.Biller. Gemini CLI goes by the method in its settings, whatever key is set.
func (Adapter) Bill(r agent.Request) agent.Billing {
	method := readSettings(r).Security.Auth.SelectedType
	switch google := method == "oauth-personal" || method == "" && r.Getenv("GOOGLE_GENAI_USE_GCA") == "true"; {
	case google && r.Gives(apiKey):
		return agent.Billing{To: message.New("account.subscription-despite-key", apiKey, r.Traits().Title)}
	case google:
		return agent.Billing{To: message.New("account.subscription")}
	case method == "vertex-ai" || method == "" && r.Getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return agent.ToProvider("Vertex AI")
	case (method == "" || method == "gemini-api-key") && r.Getenv(apiKey) != "":
		return r.ToKey(apiKey)
	case method != "":
		return r.ToStoredSignIn("")
	}
	return agent.Billing{}
}
