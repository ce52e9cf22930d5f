package agent

import (
	"bytes"

	"github.com/tailscale/hujson"
)

// DecodeCommented is Decode for a settings file, which may have comments and a byte order mark.
func DecodeCommented(data []byte, into any) bool {
	data, err := hujson.Standardize(bytes.TrimPrefix(data, []byte("\uFEFF")))
	return err == nil && Decode(data, into)
}
