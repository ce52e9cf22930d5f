package host

import (
	"cmp"
	"os"
	"strings"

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

// Language is "zh-CN" if the system speaks Chinese, else "en".
func Language() string { return localeLanguage(os.Getenv) }

func localeLanguage(getenv func(string) string) string {
	locale := cmp.Or(getenv("LC_ALL"), getenv("LC_MESSAGES"), getenv("LANG"))
	if locale != "C" && locale != "POSIX" {
		locale = cmp.Or(getenv("LANGUAGE"), locale)
	}
	if locale == "" {
		locale = systemLanguage()
	}
	if strings.HasPrefix(strings.ToLower(locale), "zh") {
		return "zh-CN"
	}
	return "en"
}
