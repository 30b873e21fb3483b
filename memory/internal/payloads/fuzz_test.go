package payloads

import (
	"strconv"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
)

func FuzzRefs(f *testing.F) {
	for _, seed := range []string{"", "quote", "quote@2", "quote@", "@2", "a@0", "a@-1", "a@+1", "a@01", "a@1@2", "a@ 1", "a@1_0", "a@٣", "a@2147483647", "a@2147483648", "a@4294967297"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		id, number := memory.SplitRef(ref)
		require.NotContains(t, id, "@")
		switch {
		case number == 0:
			require.Equal(t, ref, id, "only a bare id means the newest version")
		case number > 0:
			require.Equal(
				t, ref, id+"@"+strconv.Itoa(int(number)),
				"a version has one spelling, and no number wraps round to it",
			)
		default:
			require.NotRegexp(t, `^[^@]*@[1-9][0-9]{0,8}$`, ref)
		}
	})
}

func FuzzPayloads(f *testing.F) {
	for _, seed := range []string{`{}`, `{"b":[1.0,-0,2e3],"a":"\u0041"}`, `{"a":1,"a":2}`, `{"a":"\u0000"}`, `{"a":"\ud800"}`, `{"a":1e99999999999}`, `{"a":10e2147483647}`, `{} {}`, `[`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sent string) {
		stored, err := Compact(jsontext.Value(sent))
		if err != nil {
			require.True(t, memory.Invalid.Is(err) || memory.TooLarge.Is(err), err)
			return
		}
		var before, after any
		if json.Unmarshal([]byte(stored), &before) != nil {
			return // There is no payload, or a number in it is past any float.
		}
		spelt, err := canonical(stored)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal([]byte(spelt), &after))
		require.Equal(t, before, after, "two calls that differ must never be spelt alike")
	})
}
