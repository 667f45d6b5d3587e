package outside

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/invopop/jsonschema"
)

// Arguments are those of an outside tool. They have one spelling, which is both shown and sent: a key that
// was given twice appears once, numbers keep their digits, and invisible characters are written as escapes.
type Arguments struct{ values map[string]any }

// UnmarshalJSON reads an object, or one that is wrapped in a string.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	text := string(data)
	if json.Unmarshal(data, &text) == nil && (text == "" || text == "null") {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&a.values); err != nil || !json.Valid([]byte(text)) {
		return fmt.Errorf("arguments must be one object, and not %.40s", text)
	}
	return nil
}

// JSONSchema describes them as any object.
func (Arguments) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", AdditionalProperties: jsonschema.TrueSchema}
}

// String returns them as indented JSON.
func (a Arguments) String() string {
	if len(a.values) == 0 {
		return "{}"
	}
	var plain, visible strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(a.values) // they have just been read as JSON
	for _, r := range strings.TrimSpace(plain.String()) {
		if r == '\n' || unicode.IsGraphic(r) {
			visible.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&visible, `\u%04x`, unit)
		}
	}
	return visible.String()
}
