package confine_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/confine"
)

func TestMain(m *testing.M) {
	if confine.IsChild() {
		confine.Serve(obey)
	}
	os.Exit(m.Run())
}

// obey goes wrong in the way that it is told to, or else sends back its environment and the files.
func obey(_ context.Context, pipe *confine.Pipe) error {
	var order string
	files, err := pipe.Receive(&order)
	if err != nil {
		return err
	}
	for order == "grow" {
		files = append(files, make([]byte, 1<<20))
	}
	for order == "spin" {
		_ = time.Now()
	}
	switch order {
	case "crash":
		panic("a word from the file")
	case "hang":
		time.Sleep(time.Hour)
	}
	return pipe.Send(strings.Join(os.Environ(), " "), files...)
}

var roomy = confine.Limits{Memory: 128 << 20, Processor: time.Minute}

func order(ctx context.Context, limits confine.Limits, what string) (env string, files [][]byte, err error) {
	err = confine.Run(ctx, limits, func(pipe *confine.Pipe) (err error) {
		if err := pipe.Send(what, []byte("one"), nil, []byte("three")); err != nil {
			return err
		}
		files, err = pipe.Receive(&env)
		return err
	})
	return env, files, err
}

func TestAChildGetsItsFilesAndNoSecret(t *testing.T) {
	t.Setenv("STALE_SECRET_KEY", "hunter2")
	env, files, err := order(t.Context(), roomy, "echo")
	require.NoError(t, err)
	assert.Equal(t, [][]byte{[]byte("one"), {}, []byte("three")}, files)
	assert.Contains(t, env, "PATH=")
	assert.NotContains(t, env, "hunter2")
}

func TestWhateverEndsAChildIsNamed(t *testing.T) {
	_, _, err := order(t.Context(), roomy, "grow")
	require.ErrorIs(t, err, confine.ErrMemory)
	_, _, err = order(t.Context(), confine.Limits{Memory: roomy.Memory, Processor: 200 * time.Millisecond}, "spin")
	require.ErrorIs(t, err, confine.ErrTime)
	_, _, err = order(t.Context(), roomy, "crash")
	require.ErrorIs(t, err, confine.ErrCrashed)
	assert.NotContains(t, err.Error(), "a word")

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, _, err = order(ctx, roomy, "hang")
	require.ErrorIs(t, err, context.DeadlineExceeded)
}
