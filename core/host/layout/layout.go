// Package layout says where a home is, and which of its files lead to the running app.
// It stands apart from host because package front needs it, and may import almost nothing.
package layout

import "os"

// Files in the home.
const (
	Lock    = "lock"
	Address = "address"
	Token   = "token"
)

// Home gives $ERRAND_HOME as it is written, else ~/.errand.
func Home() (string, error) {
	if dir := os.Getenv("ERRAND_HOME"); dir != "" {
		return dir, nil
	}
	user, err := os.UserHomeDir()
	return user + "/.errand", err
}
