package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// searcher is a memory that the benchmark asks. It keeps sets of facts apart by a space's name.
type searcher interface {
	name() string
	store(space string, facts []benchFact)
	// search returns the ids of the ten best facts.
	search(space, question string) ([]string, time.Duration)
}

// peerMemory is another product's memory, as a library in a Python process. It times itself.
type peerMemory struct {
	*rig

	title    string
	requests *json.Encoder
	answers  *json.Decoder
}

type peerRequest struct {
	Space    string      `json:"space"`
	Facts    []benchFact `json:"facts,omitempty"`
	Question string      `json:"question,omitempty"`
}

func (r *rig) startPeerMemories() []searcher {
	install := exec.CommandContext(r.Context(), "../../.tools/peers/install-rival.sh", "memories")
	install.Stderr = os.Stderr
	folder, err := install.Output()
	require.NoError(r, err)
	python := strings.TrimSpace(string(folder)) + "/bin/python"
	return []searcher{
		r.startPeerMemory(python, "mem0", r.TempDir()),
		r.startPeerMemory(python, "Graphiti", strings.TrimPrefix(r.stores.FalkorURL, "unix://")),
	}
}

func (r *rig) startPeerMemory(python, title, place string) *peerMemory {
	peer := exec.CommandContext(r.Context(), python, "testdata/memories/peer.py", strings.ToLower(title), place)
	peer.Stderr = os.Stderr
	input, err := peer.StdinPipe()
	require.NoError(r, err)
	output, err := peer.StdoutPipe()
	require.NoError(r, err)
	require.NoError(r, peer.Start())
	r.Cleanup(func() { _ = peer.Wait() })
	return &peerMemory{rig: r, title: title, requests: json.NewEncoder(input), answers: json.NewDecoder(output)}
}

func (p *peerMemory) name() string { return p.title }

func (p *peerMemory) store(space string, facts []benchFact) {
	for some := range slices.Chunk(facts, 200) {
		p.call(peerRequest{Space: space, Facts: some})
	}
}

func (p *peerMemory) search(space, question string) ([]string, time.Duration) {
	return p.call(peerRequest{Space: space, Question: question})
}

func (p *peerMemory) call(request peerRequest) ([]string, time.Duration) {
	require.NoError(p, p.requests.Encode(request))
	var answer struct {
		IDs     []string `json:"ids"`
		Seconds float64  `json:"seconds"`
	}
	require.NoError(p, p.answers.Decode(&answer), p.title)
	return answer.IDs, time.Duration(answer.Seconds * float64(time.Second))
}
