package model

import (
	"encoding/json"
	"maps"
)

// An amendment holds fields to add to a JSON object, and to objects in its
// lists. It carries what a provider needs and a library's types lack.
type amendment struct {
	fields map[string]json.RawMessage
	lists  map[string]map[int]*amendment
}

func (a *amendment) empty() bool { return a.fields == nil && a.lists == nil }

func (a *amendment) set(field string, value json.RawMessage) {
	if a.fields == nil {
		a.fields = map[string]json.RawMessage{}
	}
	a.fields[field] = value
}

// item returns the amendment of one object in a list.
func (a *amendment) item(list string, index int) *amendment {
	if a.lists == nil {
		a.lists = map[string]map[int]*amendment{}
	}
	if a.lists[list] == nil {
		a.lists[list] = map[int]*amendment{}
	}
	if a.lists[list][index] == nil {
		a.lists[list][index] = &amendment{}
	}
	return a.lists[list][index]
}

// apply returns the object with the fields added.
func (a *amendment) apply(object []byte) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(object, &fields); err != nil {
		return nil, err
	}
	maps.Copy(fields, a.fields)
	for name, amended := range a.lists {
		var items []json.RawMessage
		if err := json.Unmarshal(fields[name], &items); err != nil {
			return nil, err
		}
		for i, inner := range amended {
			item, err := inner.apply(items[i])
			if err != nil {
				return nil, err
			}
			items[i] = item
		}
		fields[name] = encode(items)
	}
	return json.Marshal(fields)
}
