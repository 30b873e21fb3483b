// Command fit prints the weights that tell whether a claim changes a fact, or is worth keeping. Run it after a change to
// the clues or the local models, and save its output in the folder "weights":
//
//	go run ./memory/ingest/claims/fit change FILE.jsonl...
//	go run ./memory/ingest/claims/fit worth FILE.jsonl...
//
// A file that is named twice counts twice. These are the files for each, from testdata unless they are public:
//
//	change.json  planted/tuned-*, workplace.jsonl, and the public pairs and mail that docs/ingest.md names
//	letter.json  worth/letters.jsonl, planted/tuned-[1-4], and five times 756 graded claims from public mail
//	note.json    worth/notes.jsonl, planted/tuned-[1-4], and the public pairs
//
// A model wrote and graded the files in "worth". The 756 claims quote other people's mail, so they are not included.
// To fit letter.json again, grade some claims from "stale eval --json" in their place.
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

// fitter takes the lines of each file.
type fitter func(context.Context, claims.Rules, [][]line) ([]float64, error)

func run(ctx context.Context, args []string) error {
	fitters := map[string]fitter{"change": fitChanges, "worth": fitWorth}
	if len(args) < 2 || fitters[args[0]] == nil {
		return errors.New("give change or worth, and then the files to fit to")
	}
	var files [][]line
	for _, path := range args[1:] {
		lines, err := readLines(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		files = append(files, lines)
	}
	models, err := meaning.Download(ctx, os.Stderr)
	if err != nil {
		return err
	}
	weights, err := fitters[args[0]](ctx, claims.Rules{Meaning: models}, files)
	if err != nil {
		return err
	}
	rounded := func(weight float64) float64 { return math.Round(1000*weight) / 1000 }
	return json.NewEncoder(os.Stdout).Encode(lists.Map(weights, rounded))
}

// line is a pair or a mail, as "stale eval" reads them, or a graded fact.
type line struct {
	Old     string `json:"old"`
	New     string `json:"new"`
	Label   string `json:"label"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
	Author  string `json:"author"`
	Fact    string `json:"fact"`
	// Grade says how surely Fact stands alone and is worth keeping, from 0 to bestGrade.
	Grade int `json:"grade"`
}

func readLines(path string) (lines []line, err error) {
	file, err := os.Open(path) //nolint:gosec // The developer names it.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var l line
		if err := decoder.Decode(&l); err != nil {
			return nil, err
		}
		lines = append(lines, l)
	}
	return lines, nil
}
