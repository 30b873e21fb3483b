package payloads

import "testing"
import "github.com/stretchr/testify/require"

func TestEqualPayloads(t *testing.T) {
	t.Parallel()
	groups := [][]string{
		{`{"a":48000}`, `{"a":48000.0}`, `{"a":4.8e4}`, `{"a":480E+2}`, `{"a":4800000e-2}`, `{ "\u0061" : 48000 }`},
		{`{"a":"48000"}`},
		{`{"a":-48000}`},
		{`{"a":4800}`},
		{`{"a":0.048}`, `{"a":48e-3}`},
		{`{"a":0}`, `{"a":-0.0}`, `{"a":0e9}`},
		{
			`{"a":9007199254740993}`,
		},
		{`{"a":9007199254740992}`},
		{`{"a":1e999999999}`, `{"a":10e999999998}`},
		{`{"a":1e99999999999}`},
		{
			`{"a":[1,2],"b":{"c":null,"d":true}}`,
			`{"b":{"d":true,"c":null},"a":[1.0,2]}`,
		},
		{`{"a":[2,1],"b":{"c":null,"d":true}}`},
	}
	for i, group := range groups {
		for j, other := range groups {
			for _, payload := range group {
				require.Equal(t, i == j, Equal(payload, other[0]), "%s and %s", payload, other[0])
			}
		}
	}
}
