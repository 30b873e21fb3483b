package falkor

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

// TestedModule is the FalkorDB that Stale is tested with.
const TestedModule ModuleVersion = 41603

// ModuleVersion is a version as Redis gives it, with two digits for each of the last two parts.
type ModuleVersion int

func (v ModuleVersion) String() string { return fmt.Sprintf("%d.%d.%d", v/10000, v/100%100, v%100) }

// Shard describes a primary. Module is zero if the server does not say.
type Shard struct {
	Address string
	Module  ModuleVersion
	// Evicts says that the server deletes keys, and so whole graphs, when its memory is full.
	Evicts, Replica bool
}

var (
	moduleLine   = regexp.MustCompile(`module:name=graph,ver=(\d+)`)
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
		}
		if match := moduleLine.FindStringSubmatch(info); match != nil {
			number, _ := strconv.Atoi(match[1])
			shard.Module = ModuleVersion(number)
		}
		mu.Lock()
		defer mu.Unlock()
		shards = append(shards, shard)
		return nil
	})
	return shards, err
}
