package model

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// decodeEvent decodes one event of a stream. A reply has hundreds, and this
// decoder reads each in one pass where the standard one takes two.
func decodeEvent(data []byte, event any) error {
	return json.Unmarshal(data, event, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}
