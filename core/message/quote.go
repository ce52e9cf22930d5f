package message

import "fmt"

// Quote shows what someone gave, in quotes and with odd characters escaped, up to a number of characters.
func Quote(text string, length int) string { return fmt.Sprintf("%.*q", length, text) }
