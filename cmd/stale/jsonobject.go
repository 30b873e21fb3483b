package main

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonObject edits someone else's JSON, keeping the order of its members and all that it does not know.
type jsonObject []jsonMember

type jsonMember struct {
	name  string
	value jsontext.Value
}

func (o *jsonObject) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '{' {
		return errors.Join(err, errors.New("expected an object"))
	}
	for decoder.PeekKind() != '}' {
		var member jsonMember
		if err := json.UnmarshalDecode(decoder, &member.name); err != nil {
			return err
		}
		if err := json.UnmarshalDecode(decoder, &member.value); err != nil {
			return err
		}
		*o = append(*o, member)
	}
	_, err := decoder.ReadToken()
	return err
}

func (o jsonObject) MarshalJSONTo(encoder *jsontext.Encoder) error {
	err := encoder.WriteToken(jsontext.BeginObject)
	for _, member := range o {
		err = errors.Join(err, encoder.WriteToken(jsontext.String(member.name)), encoder.WriteValue(member.value))
	}
	return errors.Join(err, encoder.WriteToken(jsontext.EndObject))
}

func (o jsonObject) find(name string) int {
	return slices.IndexFunc(o, func(member jsonMember) bool { return member.name == name })
}

// get leaves into as it is if there is no such member.
func (o *jsonObject) get(name string, into any) error {
	if at := o.find(name); at >= 0 {
		return json.Unmarshal((*o)[at].value, into)
	}
	return nil
}

func (o *jsonObject) set(name string, value any) (err error) {
	if o.find(name) < 0 {
		*o = append(*o, jsonMember{name: name})
	}
	(*o)[o.find(name)].value, err = json.Marshal(value)
	return err
}
