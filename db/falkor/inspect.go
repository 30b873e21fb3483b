package falkor

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"

	"stale/memory"
)

// TestedModule is the FalkorDB that Stale is tested with.
const TestedModule ModuleVersion = 41603

// ModuleVersion is a version as Redis gives it, with two digits for each of the last two parts.
type ModuleVersion int

func (v ModuleVersion) String() string { return fmt.Sprintf("%d.%d.%d", v.Major(), v/100%100, v%100) }

func (v ModuleVersion) Major() int { return int(v) / 10000 }

// Shard describes a primary. Module is zero if the server does not say.
type Shard struct {
	Address string
	Module  ModuleVersion
	// Evicts says that the server deletes keys, and so whole graphs, when its memory is full.
	Evicts, Replica bool
	// Full says that it has reached its maxmemory, and refuses writes.
	Full bool
}

var (
	moduleLine   = regexp.MustCompile(`module:name=graph,ver=(\d+)`)
	usedLine     = regexp.MustCompile(`\bused_memory:(\d+)`)
	limitLine    = regexp.MustCompile(`\bmaxmemory:(\d+)`)
	evictionLine = regexp.MustCompile(`maxmemory_policy:allkeys`)
	replicaLine  = regexp.MustCompile(`role:slave`)
)

// Shards fails if any primary does not answer.
func (s *Store) Shards(ctx context.Context) (shards []Shard, err error) {
	var mu sync.Mutex
	err = s.eachShard(ctx, func(ctx context.Context, server *redis.Client) error {
		info, err := server.Info(ctx, "server", "memory", "replication", "modules").Result()
		if err != nil {
			return unreachable(err)
		}
		shard := Shard{
			Address: server.Options().Addr,
			Evicts:  evictionLine.MatchString(info),
			Replica: replicaLine.MatchString(info),
			Module:  ModuleVersion(numberIn(info, moduleLine)),
		}
		// A full server hovers around its limit, as its clients' buffers come and go.
		limit := numberIn(info, limitLine)
		shard.Full = limit > 0 && numberIn(info, usedLine) >= limit-limit/50
		mu.Lock()
		defer mu.Unlock()
		shards = append(shards, shard)
		return nil
	})
	return shards, err
}

// numberIn returns zero if the server does not give the line.
func numberIn(info string, line *regexp.Regexp) int {
	match := line.FindStringSubmatch(info)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

// CheckRoom returns memory.ErrFull if no primary that answers can take a write. Any other failure is for Ping to report.
func (s *Store) CheckRoom(ctx context.Context) error {
	shards, _ := s.Shards(ctx)
	if len(shards) > 0 && !slices.ContainsFunc(shards, func(shard Shard) bool { return !shard.Full }) {
		return fmt.Errorf("%w: FalkorDB has reached its maxmemory", memory.ErrFull)
	}
	return nil
}
