package tools

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/invopop/jsonschema"

	"deskforce/office/model"
)

// schemaOf returns the JSON Schema of a struct of arguments.
func schemaOf[Args any]() json.RawMessage {
	reflector := jsonschema.Reflector{
		Anonymous: true, DoNotReference: true, AllowAdditionalProperties: true,
		LookupComment: func(t reflect.Type, name string) string {
			if name == "" {
				return ""
			}
			field, _ := t.FieldByName(name)
			return field.Tag.Get("about")
		},
	}
	schema := reflector.Reflect(new(Args))
	schema.Version = ""
	data, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return data
}

func withArguments[Args, T any](use func(context.Context, *Env, Args) (T, error)) func(context.Context, *Env, model.ToolCall) (T, error) {
	return func(ctx context.Context, env *Env, call model.ToolCall) (none T, _ error) {
		args, err := arguments[Args](call)
		if err != nil {
			return none, err
		}
		return use(ctx, env, args)
	}
}

func arguments[Args any](call model.ToolCall) (Args, error) {
	var args loose[Args]
	if strings.TrimSpace(call.Arguments) == "" {
		return args.value, nil
	}
	err := json.Unmarshal([]byte(call.Arguments), &args)
	var wrong *json.UnmarshalTypeError
	switch {
	case errors.As(err, &wrong) && wrong.Field != "":
		return args.value, mistake("The argument %q cannot be a JSON %s. Call %s again as its schema describes.", wrong.Field, wrong.Value, call.Name)
	case err != nil:
		return args.value, mistake("The arguments are not a JSON object (%v). Call %s again as its schema describes.", err, call.Name)
	}
	return args.value, nil
}

// loose is an argument that models also send wrapped in a string, as in "3",
// "true" or "[\"a.txt\"]", or as a bare item where a list is due.
type loose[T any] struct{ value T }

func (l *loose[T]) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, &l.value)
	if err == nil {
		return nil
	}
	var inner string
	if json.Unmarshal(data, &inner) == nil && (inner == "" || json.Unmarshal([]byte(inner), &l.value) == nil) {
		return nil
	}
	if json.Unmarshal([]byte("["+string(data)+"]"), &l.value) == nil {
		return nil
	}
	return err
}

// JSONSchemaAlias has the argument described as what it should be.
func (l loose[T]) JSONSchemaAlias() any { return l.value }
