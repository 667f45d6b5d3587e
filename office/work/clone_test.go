package work_test

import (
	"reflect"
	"testing"

	"deskforce/office/work"
)

// populate gives every exported slice one element and every pointer a target,
// and sets every string to text.
func populate(v reflect.Value, text string) {
	switch {
	case !v.CanSet():
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Int:
		v.SetInt(int64(len(text)))
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		populate(v.Elem(), text)
	case v.Kind() == reflect.Slice:
		if v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		populate(v.Index(0), text)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			populate(v.Field(i), text)
		}
	case v.Kind() == reflect.Map:
		panic("teach Clone and this test about maps")
	}
}

func TestACloneSharesNothing(t *testing.T) {
	var original, twin work.Request
	populate(reflect.ValueOf(&original).Elem(), "old")
	populate(reflect.ValueOf(&twin).Elem(), "old")
	clone := original.Clone()
	if !reflect.DeepEqual(clone, &twin) {
		t.Error("the clone differs")
	}
	if populate(reflect.ValueOf(clone).Elem(), "changed"); !reflect.DeepEqual(original, twin) {
		t.Error("changing the clone changed the original")
	}
}
