package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"errand/core/message"
)

// Biller is an adapter that can tell who pays for a round. It reads files and variables, and
// never asks the CLI: ending one while it renews its token can sign the user out.
type Biller interface {
	// Keys are the variables that choose the account for a model.
	Keys(model string) []string
	Bill(r Request) Billing
}

// Billing is who pays, and what makes it so.
type Billing struct {
	To message.Phrase // zero if no sign-in was found
	// SetAside are keys that the CLI must not see: it would prefer them to the subscription.
	SetAside []string
	Env      map[string]string
}

// AsidePrefix comes before the name of a key that is set aside, if commands may have it.
const AsidePrefix = "ERRAND_ASIDE_"

// Bill says who pays for a round.
func Bill(r Request) Billing {
	if biller, ok := r.Adapter.(Biller); ok {
		return biller.Bill(r)
	}
	return Billing{}
}

// Gives is true if the task's env, or that of the settings, has a value for a variable.
func (r Request) Gives(name string) bool { return r.TaskEnv[name] != "" }

// ToKey bills a key in a variable.
func (r Request) ToKey(name string) Billing {
	if r.Gives(name) {
		return Billing{To: message.New("account.given-key", name)}
	}
	return Billing{To: message.New("account.profile-key", name)}
}

// ToSubscription bills the subscription, and not a key that came only from the user's profile.
func (r Request) ToSubscription(key string) Billing {
	if r.Getenv(key) == "" {
		return Billing{To: message.New("account.subscription")}
	}
	return Billing{To: message.New("account.subscription-not-key", key), SetAside: []string{key}}
}

// ToStoredKey bills a key that the CLI keeps itself.
func ToStoredKey() Billing { return Billing{To: message.New("account.stored-key")} }

// ToStoredSignIn bills a sign-in of the CLI's whose kind cannot be told, and not the key, if one
// is named, that came only from the user's profile.
func (r Request) ToStoredSignIn(key string) Billing {
	if key == "" || r.Getenv(key) == "" {
		return Billing{To: message.New("account.stored-sign-in")}
	}
	return Billing{To: message.New("account.stored-sign-in-not-key", key), SetAside: []string{key}}
}

// ToProvider bills a cloud or a gateway.
func ToProvider(name string) Billing {
	return Billing{To: message.New("account.provider", Head(name, 80))}
}

// Account is the same for tasks of this profile that sign in alike, and tells nothing of their keys.
func (p Profile) Account(taskEnv map[string]string) string {
	names := append([]string{"HOME"}, variablesIn(p.Traits().Files.Home)...)
	if biller, ok := p.Adapter.(Biller); ok {
		names = append(names, biller.Keys(p.Model)...)
	}
	parts := []string{p.Command}
	for _, name := range slices.Sorted(slices.Values(names)) {
		parts = append(parts, name+"="+taskEnv[name])
	}
	digest := sha256.Sum256([]byte(Encode(parts)))
	return hex.EncodeToString(digest[:6])
}

func variablesIn(paths string) (names []string) {
	for path := range strings.FieldsSeq(paths) {
		if name, ok := strings.CutPrefix(strings.Split(path, "/")[0], "$"); ok {
			names = append(names, name)
		}
	}
	return names
}
