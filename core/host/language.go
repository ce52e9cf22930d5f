package host

import (
	"os"

	"errand/core/message"
)

// LanguageFor gives the language that the setting of that name asks for. For "system", and for
// a setting that could not be read, it is the locale's.
func LanguageFor(setting string) message.Language { return LanguageIn(setting, os.Getenv) }

// LanguageIn is LanguageFor in another environment.
func LanguageIn(setting string, getenv func(string) string) message.Language {
	if chosen := message.Language(setting); chosen == message.English || chosen == message.Chinese {
		return chosen
	}
	return message.Language(localeLanguage(getenv))
}
