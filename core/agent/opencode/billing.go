package opencode

import (
	"cmp"
	"path/filepath"
	"strings"

	"errand/core/agent"
	"errand/core/message"
)

// providerOf gives the first part of a model's name, as in anthropic/claude-sonnet-4-5.
func providerOf(model string) string {
	provider, _, _ := strings.Cut(model, "/")
	return provider
}

func keyOf(provider string) string {
	if provider == "google" {
		return "GOOGLE_GENERATIVE_AI_API_KEY"
	}
	return strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_API_KEY"
}

// Keys implements agent.Biller.
func (Adapter) Keys(model string) []string {
	if model == "" {
		return []string{keyOf("anthropic"), keyOf("openai"), keyOf("google"), keyOf("openrouter"), keyOf("opencode")}
	}
	return []string{keyOf(providerOf(model))}
}

// Bill implements agent.Biller. OpenCode takes a stored sign-in before any key in a variable.
func (Adapter) Bill(r agent.Request) agent.Billing {
	var own struct{ Model string }
	for _, file := range homeConfigs(r) {
		agent.DecodeCommented(r.View.ReadFile(file), &own)
	}
	provider := providerOf(cmp.Or(r.Model, own.Model))
	var stored map[string]struct{ Type string }
	agent.Decode(r.View.ReadFile(filepath.Join(dataFolder(r), "auth.json")), &stored)
	switch key, kind := keyOf(provider), stored[provider].Type; {
	case provider == "":
		return agent.Billing{To: message.New("account.last-provider", r.Traits().Title)}
	case r.Gives(key) && kind != "":
		billing := r.ToKey(key)
		billing.Env = map[string]string{"OPENCODE_AUTH_CONTENT": "{}"} // in place of the file
		return billing
	case kind == "oauth":
		return agent.Billing{To: message.New("account.subscription")}
	case kind != "":
		return agent.ToStoredKey()
	case r.Getenv(key) != "":
		return r.ToKey(key)
	default:
		return agent.ToProvider(provider)
	}
}
