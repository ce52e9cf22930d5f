package claude

import (
	"cmp"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"

	"errand/core/agent"
)

const (
	apiKey       = "ANTHROPIC_API_KEY"
	gatewayToken = "ANTHROPIC_AUTH_TOKEN"
	loginToken   = "CLAUDE_CODE_OAUTH_TOKEN"
	baseURL      = "ANTHROPIC_BASE_URL"
)

var clouds = []struct{ variable, name string }{
	{"CLAUDE_CODE_USE_BEDROCK", "Amazon Bedrock"}, {"CLAUDE_CODE_USE_VERTEX", "Vertex AI"}, {"CLAUDE_CODE_USE_FOUNDRY", "Microsoft Foundry"},
}

// Keys implements agent.Biller.
func (Adapter) Keys(string) []string {
	keys := []string{apiKey, gatewayToken, loginToken, baseURL}
	for _, cloud := range clouds {
		keys = append(keys, cloud.variable)
	}
	return keys
}

// Bill implements agent.Biller. Without a terminal, Claude Code takes any key before the subscription.
func (Adapter) Bill(r agent.Request) agent.Billing {
	var own struct {
		Env          map[string]string
		APIKeyHelper string
	}
	agent.Decode(r.View.ReadFile(filepath.Join(r.Home, "settings.json")), &own)
	for _, cloud := range clouds {
		if !slices.Contains([]string{"", "0", "false"}, cmp.Or(own.Env[cloud.variable], r.Getenv(cloud.variable))) {
			return agent.ToProvider(cloud.name)
		}
	}
	// A key for another service stays, or that service would be sent the subscription's token.
	address, _ := url.Parse(cmp.Or(own.Env[baseURL], r.Getenv(baseURL)))
	keepsKeys := address == nil || !slices.Contains([]string{"", "api.anthropic.com", "localhost", "127.0.0.1", "::1"}, address.Hostname())
	subscribed, storedKey := signIn(r)
	switch {
	case own.Env[gatewayToken] != "" || own.Env[apiKey] != "":
		return agent.ToStoredKey()
	case r.Gives(apiKey) && !r.Gives(gatewayToken):
		billing := r.ToKey(apiKey)
		if r.Getenv(gatewayToken) != "" {
			billing.SetAside = []string{gatewayToken}
		}
		return billing
	case r.Getenv(gatewayToken) != "":
		return r.ToKey(gatewayToken)
	case r.Getenv(apiKey) != "" && (keepsKeys || !subscribed || own.APIKeyHelper != ""):
		return r.ToKey(apiKey)
	case own.APIKeyHelper != "" || storedKey && !subscribed:
		return agent.ToStoredKey()
	case subscribed:
		return r.ToSubscription(apiKey)
	}
	return agent.Billing{}
}

// signIn says what "claude auth login" has left.
func signIn(r agent.Request) (subscribed, storedKey bool) {
	var credentials struct{ ClaudeAiOauth struct{ AccessToken string } }
	var state struct {
		PrimaryAPIKey string
		OauthAccount  struct{ BillingType string }
	}
	agent.Decode(r.View.ReadFile(filepath.Join(r.Home, ".credentials.json")), &credentials)
	subscribed = r.Getenv(loginToken) != "" || credentials.ClaudeAiOauth.AccessToken != ""
	if !subscribed { // this file can be large
		agent.Decode(r.View.ReadFile(filepath.Join(cmp.Or(r.Getenv("CLAUDE_CONFIG_DIR"), r.UserHome), ".claude.json")), &state)
	}
	inKeychain := runtime.GOOS == "darwin" && agent.ContainsAny(state.OauthAccount.BillingType, "subscription")
	return subscribed || inKeychain, state.PrimaryAPIKey != ""
}
