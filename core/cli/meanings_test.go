package cli

import (
	"testing"

	"errand/core/message"
	"errand/core/settings"
)

func TestEverySettingHasItsMeaningInChinese(t *testing.T) {
	config := settings.Default()
	config.Channels["phone"] = settings.Channel{}
	for _, entry := range allSettings(config) {
		if message.English.Help(entry.help) != entry.help || message.Chinese.Help(entry.help) == entry.help {
			t.Errorf("%s: %q is missing from zh-CN/help/settings.json", entry.key, entry.help)
		}
	}
}
