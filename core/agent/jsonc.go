package agent

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// DecodeCommented is Decode for a settings file, which may have comments and a byte order mark.
func DecodeCommented(data []byte, into any) bool {
	data, err := hujson.Standardize(slices.Concat(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\n"))) // which ends a last comment
	return err == nil && Decode(data, into)
}
