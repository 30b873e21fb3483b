package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/claims"
	"stale/memory/meaning/meaningtest"
)

func evalFile(t *testing.T, content string, flags ...string) outcome {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pairs.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return runCommand(t, "", append([]string{"eval", path}, flags...)...)
}

const feeRaised = `{"id":7,"old":"The fee is $5.","new":"The fee is now $6.","label":"supersede"}`

func TestEvalPrintsEachOutcomeInOrder(t *testing.T) {
	var in, want strings.Builder
	for _, c := range [][2]string{
		{"The fee is now $6.", "supersede"}, {"the fee is 5 dollars", "confirm"}, {"The office is in Leeds.", "add"},
		{"The fee might be $9.", "review"}, {"The limit might be 9.", "none"}, {"Thanks!", "none"}, {"The office is in Leeds. The fee is $6.", "supersede"},
	} {
		pair := `{"old":"The fee is $5.","new":"` + c[0] + `"`
		in.WriteString(pair + "}\n")
		want.WriteString(pair + `,"outcome":"` + c[1] + "\"}\n")
	}
	result := evalFile(t, in.String(), "--json")
	require.NoError(t, result.err)
	assert.Equal(t, want.String(), result.out)
}

func TestEvalSummarisesAFileSavedOnWindows(t *testing.T) {
	result := evalFile(t, "\ufeff"+feeRaised+"\r\n\r\n"+strings.Replace(feeRaised, "is now", "might be", 1))
	require.NoError(t, result.err)
	assert.Regexp(t, `caught \(replaced or queued\) +100.0% +2 of 2`, result.out)
	assert.Regexp(t, `applied with no review +50.0% +1 of 2`, result.out)
	assert.Regexp(t, `supersede +1 +1 +0 +0 +0\n$`, result.out)
}

func TestEvalNamesTheBadLine(t *testing.T) {
	for line, want := range map[string]string{
		`{"old":"a",`:                           "line 3: it is not one JSON object",
		`["a","b"]`:                             "line 3: it is not one JSON object",
		`{"old":5,"new":"b"}`:                   "line 3: old must be a string",
		`{"new":"b"}`:                           "line 3: old is missing",
		`{"old":"a","new":" "}`:                 "line 3: new is missing",
		`{"old":"a","new":"b"}`:                 `line 3: label is ""`,
		`{"old":"a","new":"b","label":"maybe"}`: `line 3: label is "maybe"`,
		"{\"old\":\"caf\xe9\"}":                 "line 3: it is not UTF-8",
	} {
		result := evalFile(t, feeRaised+"\n\n"+line)
		require.ErrorContains(t, result.err, want)
		assert.Empty(t, result.out)
	}
	require.ErrorContains(t, evalFile(t, "\n").err, "there are no pairs")
}

// Each pair must end as labelled or go to a person, and few may go to a person.
func TestWorkplacePairs(t *testing.T) {
	for _, name := range []string{"workplace.jsonl", "workplace-held-out.jsonl"} {
		pairs, _, err := readEvalFile(filepath.Join("../../memory/ingest/claims/testdata", name), true)
		require.NoError(t, err)
		require.NoError(t, runPairs(t.Context(), claims.Rules{Meaning: meaningtest.Models(t)}, pairs))
		asLabelled := 0
		for _, pair := range pairs {
			got := pair.Outcome
			if got == pair.Label {
				asLabelled++
			}
			assert.Contains(t, []pairOutcome{pair.Label, outcomeReview}, got, "%s | %s", pair.Old, pair.New)
		}
		assert.GreaterOrEqual(t, float64(asLabelled)/float64(len(pairs)), 0.8, name)
	}
}

func TestMostChangesInEverydayWordsAreCaughtAndFewLookAlikesAre(t *testing.T) {
	pairs, _, err := readEvalFile("../../memory/ingest/claims/testdata/planted/held-out-plain.jsonl", true)
	require.NoError(t, err)
	require.NoError(t, runPairs(t.Context(), claims.Rules{Meaning: meaningtest.Models(t)}, pairs))
	all, stopped := map[pairOutcome]float64{}, map[pairOutcome]float64{}
	for _, pair := range pairs {
		all[pair.Label]++
		if pair.Outcome == outcomeReview || pair.Outcome == outcomeSupersede {
			stopped[pair.Label]++
		}
		assert.False(t, pair.Label == outcomeAdd && pair.Outcome == outcomeSupersede, "%s | %s", pair.Old, pair.New)
	}
	assert.GreaterOrEqual(t, stopped[outcomeSupersede]/all[outcomeSupersede], 0.8)
	assert.LessOrEqual(t, stopped[outcomeAdd]/all[outcomeAdd], 0.2)
}

func TestEvalCountsAModelsBadReplyAsAMiss(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"{"},"finish_reason":"length"}]}`)
	}))
	flags := []string{"--model", "small", "--model-url", server.URL, "--local-models", "none"}
	result := evalFile(t, feeRaised, flags...)
	require.NoError(t, result.err)
	assert.Contains(t, result.notes, `Counted as a miss: "The fee is now $6."`)
	assert.Regexp(t, `caught \(replaced or queued\) +0.0% +0 of 1`, result.out)

	server.Close()
	require.ErrorContains(t, evalFile(t, feeRaised, flags...).err, "could not be reached")
}

func TestEvalRunsAMailboxWithPairsPlantedInIt(t *testing.T) {
	t.Parallel()
	planted := filepath.Join(t.TempDir(), "planted.jsonl")
	require.NoError(t, os.WriteFile(planted, []byte(feeRaised), 0o600))
	result := evalFile(t, `{"subject":"Acme renewal","text":"The deposit is $900. Thanks!"}
{"subject":"Globex renewal","text":"The deposit is $700."}
{"subject":"Acme renewal","text":"The deposit might be $950."}
{"mailbox":"other","text":"Acme's deposit is $100."}`, "--plant", planted)
	require.NoError(t, result.err, result.notes)
	assert.Regexp(t, `Facts kept +3 +from 4 messages`, result.out)
	assert.Regexp(t, `nothing in use +0.0 +0\nQuiet items for 100 messages +25.0 +1\n.*in use +33.3% +1 of 3`, result.out)
	assert.Regexp(t, `applied with no review +100.0% +1 of 1`, result.out)
}
