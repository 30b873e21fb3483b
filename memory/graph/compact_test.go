package graph

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShortListsKeepEveryEntryInOrder(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	var lists shortLists[int]
	want := map[int32][]int{}
	for entry := range 5000 {
		number := random.Int32N(1 + random.Int32N(200))
		before := lists.of(number)
		lists.add(number, entry)
		require.Equal(t, append([]int{}, want[number]...), append([]int{}, before...), "a list that was read has changed")
		want[number] = append(want[number], entry)
	}
	for number, entries := range want {
		require.Equal(t, entries, lists.of(number))
	}
	require.Empty(t, lists.of(1000))
}

func TestANumberTableTellsApartKeysThatShareAHash(t *testing.T) {
	t.Parallel()
	var table numberTable
	table.makeRoom(0)
	// These hashes all belong in the last cell, so the search has to go round.
	cell := func(key int32, claim bool) *int32 {
		return table.cell(^uint32(key%3), claim, func(number int32) bool { return number == key })
	}
	for key := int32(1); key <= 300; key++ {
		require.Zero(t, *cell(key, false))
		*cell(key, true) = key
	}
	for key := int32(1); key <= 300; key++ {
		require.Equal(t, key, *cell(key, false))
	}
}

func TestAMarkComesBackWhole(t *testing.T) {
	t.Parallel()
	topology := newTopology()
	fields := StandingFields{Under: 1, Amount: 2, Count: 3, Agent: 4, TypeKey: 5, Key: 6}
	for _, m := range []Mark{
		{Stamp: Stamp{7, 8}, Seq: 1, Kind: Executed, Version: 9, By: 10},
		{Seq: 2, Kind: Signed, StandingFields: fields, Source: 11, Thing: 12, Into: 13, Item: "item", Until: 14},
	} {
		topology.storeMark(&m)
		require.Equal(t, m, topology.Mark(m.Seq))
	}
	require.Zero(t, topology.Mark(0))
}

func TestCopiesOfAPagedListChangeApart(t *testing.T) {
	t.Parallel()
	const last = 3 * pageSize
	var original, copied, copyOfCopy pagedList[int32, int]
	original.growTo(last)
	*original.edit(1) = 1
	original.copyTo(&copied)
	*original.edit(2) = 2
	*copied.edit(last) = 3
	copied.copyTo(&copyOfCopy)
	*copied.edit(last) = 4
	*copyOfCopy.edit(1) = 5

	for list, want := range map[*pagedList[int32, int]][]int{&original: {1, 2, 0}, &copied: {1, 0, 4}, &copyOfCopy: {5, 0, 3}} {
		require.Equal(t, want, []int{*list.at(1), *list.at(2), *list.at(last)})
	}
}
