package task

import (
	"encoding/json"

	"errand/core/message"
)

// Notes are phrases that are stored with a run.
type Notes []message.Phrase

// UnmarshalJSON also reads the English strings that were stored before there were phrases.
func (n *Notes) UnmarshalJSON(data []byte) error {
	var english []string
	if json.Unmarshal(data, &english) != nil {
		return json.Unmarshal(data, (*[]message.Phrase)(n))
	}
	*n = nil
	for _, text := range english {
		*n = append(*n, message.Plain(text))
	}
	return nil
}
