package main

import (
	"io/fs"
	"maps"
	"strings"

	"errand/core/message"
)

// neverOnBoard starts the codes that no operation returns. The tray's are among the doctor's findings.
const neverOnBoard = "cli."

// patternTables writes each language's patterns by code.
func patternTables(messages fs.FS) (string, error) {
	tables := map[message.Language]map[string]string{}
	for _, language := range []message.Language{message.English, message.Chinese} {
		table, err := language.ReadPatterns(messages)
		if err != nil {
			return "", err
		}
		maps.DeleteFunc(table, func(code, _ string) bool { return strings.HasPrefix(code, neverOnBoard) })
		tables[language] = table
	}
	return "export const patterns = " + literal(tables) + ";\n\nexport type PhraseCode = keyof typeof patterns.en;\n", nil
}
