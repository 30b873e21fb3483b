// Package payloads checks the JSON payloads of actions, and says which make the same call.
package payloads

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
)

// Compact checks a payload and returns it without spaces between tokens, but otherwise as it was sent.
func Compact(payload jsontext.Value) (string, error) {
	if len(payload) == 0 || payload.Kind() == 'n' {
		return "", nil
	}
	if len(payload) > memory.MaxPayload {
		return "", memory.TooLong("payload", len(payload), memory.MaxPayload)
	}
	compact := payload.Clone()
	if payload.Kind() != '{' || compact.Compact() != nil {
		return "", memory.FieldErrorf(
			memory.Invalid, "payload", "payload must be a JSON object: the exact call that the action makes.",
		)
	}
	_, err := canonical(string(compact))
	return string(compact), err
}

// canonical returns the same text for equal payloads. It sorts keys, and writes each string and number one way.
func canonical(payload string) (string, error) {
	if payload == "" {
		return "", nil
	}
	var out bytes.Buffer
	encoder := jsontext.NewEncoder(&out)
	err := EachToken(payload, func(token jsontext.Token, depth int) error {
		switch {
		case depth > memory.MaxPayloadDepth:
			return memory.PayloadTooDeep()
		case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
			return memory.FieldErrorf(
				memory.Invalid, "payload", "payload contains a NUL character, which cannot be stored. Remove it.",
			)
		case token.Kind() == '0':
			return encoder.WriteValue(jsontext.Value(memory.CanonicalNumber(token.String())))
		default:
			return encoder.WriteToken(token)
		}
	})
	if err != nil {
		return "", err
	}
	value := jsontext.Value(out.Bytes())
	err = value.Format(jsontext.ReorderRawObjects(true))
	return string(value), err
}

// EachToken calls visit for each JSON token of a payload.
func EachToken(payload string, visit func(token jsontext.Token, depth int) error) error {
	decoder := jsontext.NewDecoder(strings.NewReader(payload))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return memory.FieldErrorf(
				memory.Invalid, "payload", "payload is not valid JSON: %s.",
				strings.TrimPrefix(err.Error(), "jsontext: "),
			)
		}
		if err := visit(token, decoder.StackDepth()); err != nil {
			return err
		}
	}
}

// Equal compares two payloads that Compact has accepted.
func Equal(a, b string) bool { return speltAlike(canonical, a, b) }

func speltAlike(spell func(string) (string, error), a, b string) bool {
	left, leftErr := spell(a)
	right, rightErr := spell(b)
	return leftErr == nil && rightErr == nil && left == right
}

// textKey returns the positive digest that stands for a text in the snapshot.
func textKey(text string) int64 {
	sum := sha256.Sum256([]byte(text))
	return int64(binary.BigEndian.Uint64(sum[:])>>1) | 1
}

// KeyOf returns the digest that all payloads share which make the same call.
func KeyOf(payload string) (int64, error) {
	digests, err := CallDigests(memory.NodeText{Payload: payload})
	return digests.PayloadKey, err
}

// CallDigests returns the digests by which an action is matched with its twins.
func CallDigests(action memory.NodeText) (graph.CallDigests, error) {
	digests := graph.CallDigests{TextKey: textKey(action.Content)}
	payload, err := canonicalCall(action.Payload)
	// An empty object names no call, so the text is all there is to compare.
	if payload != "" && payload != "{}" {
		digests.PayloadKey = textKey(payload)
	}
	return digests, err
}
