// Command pinned fetches what a first start of Stale would, and says in JSON where it is. `make dist` bundles that.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"

	"stale/db/embedded"
	"stale/memory/meaning"
)

type pinned struct {
	embedded.Pinned

	// Models holds the folder of each model.
	Models []string
}

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "pinned:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	stores, err := embedded.FetchPinned(ctx, os.Stderr)
	if err != nil {
		return err
	}
	if _, err := meaning.Download(ctx, os.Stderr); err != nil {
		return err
	}
	cache, err := meaning.CacheFolder()
	if err != nil {
		return err
	}
	models := []string{cache + "/" + meaning.EmbeddingModel, cache + "/" + meaning.EntailmentModel}
	return json.MarshalWrite(os.Stdout, pinned{stores, models})
}
