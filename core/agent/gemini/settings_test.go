package gemini

import (
	"os"
	"path/filepath"
	"testing"

	"errand/core/agent"
)

func TestOnlyASettingInForceForbidsYolo(t *testing.T) {
	home := t.TempDir()
	for text, want := range map[string]bool{
		"":                                      false,
		`{"security":{"disableYoloMode":true}}`: true,
		`{"admin":{"secureModeEnabled":/* since May */true}}`: true,
		"{\"security\":{\n// \"disableYoloMode\": true\n}}":   false,
	} {
		if err := os.WriteFile(filepath.Join(home, "settings.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := readSettings(agent.Request{Home: home}).forbidsYolo(); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}
