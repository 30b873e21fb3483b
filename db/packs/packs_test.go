package packs

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/graph"
)

// fillAtRandom reaches every field, so one that is added to a record and not to the codec fails the test.
func fillAtRandom(random *rand.Rand, value reflect.Value) {
	if value.Kind() != reflect.Struct && random.IntN(3) == 0 {
		return
	}
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			fillAtRandom(random, value.Field(i))
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillAtRandom(random, value.Elem())
	case reflect.Slice:
		length := 1 + random.IntN(3)
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			fillAtRandom(random, value.Index(i))
		}
	case reflect.String:
		value.SetString(fmt.Sprint("é", random.IntN(9)))
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.SetInt(int64(random.Uint64()) >> random.IntN(64))
	}
}

func requireRoundTrip[T any](t *testing.T) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	records := make([]T, 50)
	for i := range records {
		record := reflect.ValueOf(&records[i]).Elem()
		fillAtRandom(random, record)
		record.FieldByName("Seq").SetInt(int64(7 + i))
	}
	encoded := Encode(records)
	decoded := make([]T, len(records))
	require.True(t, Decode(decoded, encoded, 7))
	require.Equal(t, records, decoded)
	require.False(t, Decode(make([]T, len(records)-1), encoded, 7))
	for end := range len(encoded) {
		require.False(t, Decode(make([]T, len(records)), encoded[:end], 7))
	}
}

func TestAPackHoldsEveryFieldAndIsRefusedIfCutShort(t *testing.T) {
	requireRoundTrip[graph.Source](t)
	requireRoundTrip[graph.Thing](t)
	requireRoundTrip[graph.Version](t)
	requireRoundTrip[graph.Mark](t)
}
