package codex

import (
	"path/filepath"

	"errand/core/agent"
)

const apiKey = "CODEX_API_KEY"

// Keys implements agent.Biller.
func (Adapter) Keys(string) []string { return []string{apiKey} }

// Bill implements agent.Biller. "codex exec" takes that key before its sign-in, and ignores OPENAI_API_KEY.
func (Adapter) Bill(r agent.Request) agent.Billing {
	user := readConfig(r)
	provider := user.Providers[user.Provider]
	var stored struct {
		Mode   string `json:"auth_mode"`
		Key    string `json:"OPENAI_API_KEY"`
		Tokens *struct{}
	}
	agent.Decode(r.View.ReadFile(filepath.Join(r.Home, "auth.json")), &stored)
	subscribed := stored.Tokens != nil && (stored.Mode == "chatgpt" || stored.Key == "")
	// A keyring cannot be read without asking the user. One who has Codex use it is taken to have signed in.
	inKeyring := user.Keeps == "keyring" || user.Keeps == "auto" && stored.Tokens == nil && stored.Key == ""
	switch {
	case provider.Key != "" && r.Getenv(provider.Key) != "":
		return r.ToKey(provider.Key)
	case user.Provider != "" && user.Provider != "openai" && !provider.UsesSignIn:
		return agent.ToProvider(user.Provider)
	case r.Gives(apiKey) || r.Getenv(apiKey) != "" && !subscribed && !inKeyring:
		return r.ToKey(apiKey)
	case inKeyring:
		return r.ToStoredSignIn(apiKey)
	case subscribed:
		return r.ToSubscription(apiKey)
	case stored.Key != "":
		return agent.ToStoredKey()
	}
	return agent.Billing{}
}
