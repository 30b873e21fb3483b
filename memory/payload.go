package memory

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
)

// MaxPayloadDepth leaves room for the answers that wrap a payload, within what JSON parsers accept.
const MaxPayloadDepth = 64

func PayloadTooDeep() *Error {
	return Errorf(TooLarge, "payload is nested more than %d deep. Flatten it.", MaxPayloadDepth).with(Details{Field: "payload", Limit: MaxPayloadDepth})
}

// payloadText checks a payload and returns it without spaces between tokens, but otherwise as it was sent.
func payloadText(payload jsontext.Value) (string, error) {
	if len(payload) == 0 || payload.Kind() == 'n' {
		return "", nil
	}
	if len(payload) > MaxPayload {
		return "", tooLong("payload", len(payload), MaxPayload)
	}
	compact := payload.Clone()
	if payload.Kind() != '{' || compact.Compact() != nil {
		return "", FieldErrorf(Invalid, "payload", "payload must be a JSON object: the exact call that the action makes.")
	}
	_, err := canonical(string(compact))
	return string(compact), err
}

// canonical spells equal payloads alike: keys in order, and each string and number one way.
func canonical(payload string) (string, error) {
	if payload == "" {
		return "", nil
	}
	var out bytes.Buffer
	encoder := jsontext.NewEncoder(&out)
	err := eachToken(payload, func(token jsontext.Token, depth int) error {
		switch {
		case depth > MaxPayloadDepth:
			return PayloadTooDeep()
		case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
			return FieldErrorf(Invalid, "payload", "payload contains a NUL character, which cannot be stored. Remove it.")
		case token.Kind() == '0':
			return encoder.WriteValue(jsontext.Value(canonicalNumber(token.String())))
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

func eachToken(payload string, visit func(token jsontext.Token, depth int) error) error {
	decoder := jsontext.NewDecoder(strings.NewReader(payload))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return FieldErrorf(Invalid, "payload", "payload is not valid JSON: %s.", strings.TrimPrefix(err.Error(), "jsontext: "))
		}
		if err := visit(token, decoder.StackDepth()); err != nil {
			return err
		}
	}
}

// canonicalNumber makes 48000, 48000.0 and 4.8e4 one. It works on the digits, since going
// through a float would also make two long account numbers one.
func canonicalNumber(number string) string {
	mantissa, power, scientific := strings.Cut(strings.ToLower(number), "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if scientific && err != nil {
		return number
	}
	unsigned, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent += int64(len(digits) - len(significant) - len(fraction))
	if negative {
		significant = "-" + significant
	}
	return significant + "e" + strconv.FormatInt(exponent, 10)
}

// samePayload compares two payloads that payloadText has accepted.
func samePayload(a, b string) bool { return speltAlike(canonical, a, b) }

func speltAlike(spell func(string) (string, error), a, b string) bool {
	left, leftErr := spell(a)
	right, rightErr := spell(b)
	return leftErr == nil && rightErr == nil && left == right
}

// textKey stands for a text in the snapshot. It is above zero.
func textKey(text string) int64 {
	sum := sha256.Sum256([]byte(text))
	return int64(binary.BigEndian.Uint64(sum[:])>>1) | 1
}

func sameness(action NodeText) (graph.Sameness, error) {
	same := graph.Sameness{TextKey: textKey(action.Content)}
	payload, err := canonicalCall(action.Payload)
	// An empty object names no call, so the text is all there is to compare.
	if payload != "" && payload != "{}" {
		same.PayloadKey = textKey(payload)
	}
	return same, err
}
