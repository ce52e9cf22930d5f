package host

import "errand/core/message"

// LanguageFor gives the language that the setting of that name asks for. For "system", and for
// a setting that could not be read, it is the locale's.
func LanguageFor(setting string) message.Language {
	if chosen := message.Language(setting); chosen == message.English || chosen == message.Chinese {
		return chosen
	}
	return message.Language(Language())
}
