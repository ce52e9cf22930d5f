package gemini

import (
	"path/filepath"

	"errand/core/agent"
)

// userSettings is what a round must know of the user's own settings.json.
type userSettings struct {
	Admin    struct{ SecureModeEnabled bool }
	Security struct {
		Auth            struct{ SelectedType string }
		DisableYoloMode bool
	}
}

func readSettings(r agent.Request) (s userSettings) {
	agent.DecodeCommented(r.View.ReadFile(filepath.Join(r.Home, "settings.json")), &s)
	return s
}

func (s userSettings) forbidsYolo() bool {
	return s.Security.DisableYoloMode || s.Admin.SecureModeEnabled
}
