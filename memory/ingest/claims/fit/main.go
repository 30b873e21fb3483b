// Command fit prints the weights that tell whether a claim changes a fact. Run it after a change to the clues or the
// local models, on the "tuned" files and the public pairs and mail that docs/ingest.md names:
//
//	go run ./memory/ingest/claims/fit FILE.jsonl... > new.json && mv new.json memory/ingest/claims/weights.json
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"

	"stale/memory/ingest/claims"
	"stale/memory/lists"
	"stale/memory/meaning"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, paths []string) error {
	models, err := meaning.Download(ctx, os.Stderr)
	if err != nil {
		return err
	}
	var examples []*example
	for _, path := range paths {
		lines, err := readLines(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		found, err := examplesOf(ctx, claims.Rules{Meaning: models}, lines)
		if err != nil {
			return err
		}
		examples = append(examples, found...)
	}
	if len(examples) == 0 {
		return errors.New("there is nothing to fit to; name files of pairs or mail, as stale eval reads them")
	}
	weights, err := fit(examples)
	if err != nil {
		return err
	}
	rounded := func(weight float64) float64 { return math.Round(1000*weight) / 1000 }
	return json.NewEncoder(os.Stdout).Encode(lists.Map(weights, rounded))
}
