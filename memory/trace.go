package memory

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Origin says where an argument's value was seen.
type Origin string

const (
	OriginTrusted Origin = "trusted"
	// OriginUntrusted is a value that was seen only in untrusted text.
	OriginUntrusted Origin = "untrusted"
	// OriginNone is a value that the model made up or worked out.
	OriginNone Origin = "none"
)

func (Origin) Values() []string { return lists.Strings(OriginTrusted, OriginUntrusted, OriginNone) }

// Argument is one value of a call, and where it came from.
type Argument struct {
	Path     string `json:"path"`
	Origin   Origin `json:"origin"`
	SourceID string `json:"source_id"`
	// ObservationID is the observation in which it was seen. Record is the id of the node that the action rests on
	// for it, if there is one.
	ObservationID string `json:"observation_id,omitzero"`
	Record        string `json:"record,omitzero"`
}

// Trace says where the values of an action's payload came from.
type Trace struct {
	// Run is the host's name for the run, and RunID is Stale's.
	Run   string `json:"run"`
	RunID string `json:"run_id"`
	// Arguments is in the order of the payload's values. It may stop short of a very long payload's end.
	Arguments []Argument `json:"arguments"`
	// Together holds the sets of trusted values that stand in one record. A value is the position of its first argument.
	Together [][]int `json:"together,omitempty"`
}

// ReadTrace returns the trace of an action. It is empty for an action that was declared, or has been erased.
func (t NodeText) ReadTrace() (trace Trace) {
	if t.Trace != "" && json.Unmarshal([]byte(t.Trace), &trace) != nil {
		return Trace{}
	}
	return trace
}

// Stale names the nodes that stand for exposure after what they stand for. No caller can choose such an id.
const (
	// ReadPrefix begins the id of a fact which says that an agent read something from a source.
	ReadPrefix = "read~"
	// ExposurePrefix begins the id of a belief that gathers such facts.
	ExposurePrefix = "exposure~"
	// UncitedPrefix begins the id of a fact that stands for a text which holds one of an action's values.
	UncitedPrefix = "uncited~"
)

// IsExposureID reports whether a node stands for exposure. Such a node holds nobody's words, and never changes.
func IsExposureID(id string) bool { return IsReadingID(id) || strings.HasPrefix(id, UncitedPrefix) }

// IsReadingID reports whether a node stands for what an agent read in its runs.
func IsReadingID(id string) bool {
	return strings.HasPrefix(id, ReadPrefix) || strings.HasPrefix(id, ExposurePrefix)
}

const recordPrefix = "record~"

// RecordID returns the id of one of the facts that are written from an observation's records. They count from 1.
func RecordID(observation string, number int) string {
	return recordPrefix + observation + "~" + strconv.Itoa(number)
}

// ObservationOf returns the id of the observation that a record's fact was written from, and "" for any other node.
func ObservationOf(nodeID string) string {
	rest, isRecord := strings.CutPrefix(nodeID, recordPrefix)
	if !isRecord {
		return ""
	}
	observation, _, _ := strings.Cut(rest, "~")
	return observation
}

// RunHeader puts a REST or MCP call in a run.
const RunHeader = "Stale-Run"

var runNamePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.:@=+~-]{0,127}$`)

// CheckRunName refuses a run's name that is given but malformed.
func CheckRunName(field, name string) error {
	if name != "" && !runNamePattern.MatchString(name) {
		return FieldErrorf(
			Invalid,
			field,
			"%s cannot be %.80q. A run's name is 1 to 128 letters, digits or _ . : @ = + ~ -, and starts with a letter or digit.",
			field,
			name,
		)
	}
	return nil
}

// Shown collects what the answer to one request shows of memory. A nil one collects nothing.
type Shown struct {
	mu       sync.Mutex
	versions []graph.Seq
	sources  []graph.SourceSeq
}

func (s *Shown) AddVersion(version graph.Seq) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.versions = append(s.versions, version)
}

// AddSource notes words of a source that are not a node, such as those of a review item.
func (s *Shown) AddSource(source graph.SourceSeq) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sources = append(s.sources, source)
}

func (s *Shown) Collected() ([]graph.Seq, []graph.SourceSeq) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return lists.Distinct(slices.Clone(s.versions)), lists.Distinct(slices.Clone(s.sources))
}
