// A stand-in for inx-coordinator, for machines that cannot get that module. It is not for real networks.
//
// It signs real milestones over INX, and keeps the habits that the playbook has to cope with: it takes its
// keys from COO_PRV_KEYS, refuses a state file that is missing or behind the node, sets that file aside while
// it sends a milestone, and exits at any error. It is built against Hornet's own dependencies.
package main

import (
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"flag"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	inx "github.com/iotaledger/inx/go"
	iotago "github.com/iotaledger/iota.go/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

type settings struct {
	INX         struct{ Address string }
	Coordinator struct{ StateFilePath, Interval string }
}

type state struct {
	Index   uint32 `json:"latestMilestoneIndex"`
	BlockID string `json:"latestMilestoneBlockId"`
	ID      string `json:"latestMilestoneId"`
	Time    int64  `json:"latestMilestoneTime"`
}

var ctx = context.Background()

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func load[T any](path string) (value T) {
	check(json.Unmarshal(must(os.ReadFile(path)), &value))
	return value
}

func submit(node inx.INXClient, parents iotago.BlockIDs, payload iotago.Payload) iotago.BlockID {
	block := &iotago.Block{ProtocolVersion: 2, Parents: parents, Payload: payload}
	return must(node.SubmitBlock(ctx, must(inx.WrapBlock(block)))).Unwrap()
}

// parents are the last milestone and a chain of empty blocks over the tips, which the node mines.
func parents(node inx.INXClient, last iotago.BlockID) iotago.BlockIDs {
	tips, top := iotago.BlockIDs{}, last
	for draw := 0; draw < 10; draw++ { // Each gives up to four, at random.
		if reply, err := node.RequestTips(ctx, &inx.TipsRequest{AllowSemiLazy: true}); err == nil {
			tips = append(tips, reply.UnwrapTips()...).RemoveDupsAndSort()
		}
	}
	for len(tips) > 0 {
		count := min(len(tips), iotago.BlockMaxParents-1)
		top = submit(node, append(iotago.BlockIDs{top}, tips[:count]...).RemoveDupsAndSort(), nil)
		tips = tips[count:]
	}
	return iotago.BlockIDs{last, top}.RemoveDupsAndSort()
}

func sign(milestone *iotago.Milestone) {
	keys, names := iotago.MilestonePublicKeyMapping{}, []iotago.MilestonePublicKey{}
	for _, text := range strings.Split(os.Getenv("COO_PRV_KEYS"), ",") {
		key := ed25519.PrivateKey(must(hex.DecodeString(text)))
		name := iotago.MilestonePublicKey(key.Public().(ed25519.PublicKey))
		keys[name], names = key, append(names, name)
	}
	check(milestone.Sign(names, iotago.InMemoryEd25519MilestoneSigner(keys)))
}

func issue(node inx.INXClient, last state, path string) state {
	index, now := last.Index+1, time.Now()
	previous := iotago.MilestoneID(must(iotago.DecodeHex(last.ID)))
	tips := parents(node, must(iotago.BlockIDFromHexString(last.BlockID)))
	roots := must(node.ComputeWhiteFlag(ctx, &inx.WhiteFlagRequest{
		MilestoneIndex:      index,
		MilestoneTimestamp:  uint32(now.Unix()),
		Parents:             inx.NewBlockIds(tips),
		PreviousMilestoneId: inx.NewMilestoneId(previous),
	}))
	milestone := iotago.NewMilestone(index, uint32(now.Unix()), 2, previous, tips,
		[32]byte(roots.MilestoneInclusionMerkleRoot), [32]byte(roots.MilestoneAppliedMerkleRoot))
	sign(milestone)

	check(os.Rename(path, path+"_old"))
	block := submit(node, tips, milestone)
	for must(node.ReadNodeStatus(ctx, &inx.NoParams{})).GetLedgerIndex() < index {
		time.Sleep(10 * time.Millisecond)
	}
	next := state{index, block.ToHex(), must(milestone.ID()).ToHex(), now.UnixNano()}
	check(os.WriteFile(path, must(json.Marshal(next)), 0o600))
	return next
}

func main() {
	file, version := flag.String("config", "", ""), flag.Bool("version", false, "")
	if flag.Parse(); *version {
		return
	}
	config := load[settings](*file)
	path := config.Coordinator.StateFilePath
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	node := inx.NewINXClient(must(grpc.Dial(config.INX.Address, plain)))

	last := load[state](path)
	latest := must(node.ReadNodeStatus(ctx, &inx.NoParams{})).GetLatestMilestone().GetMilestoneInfo()
	if latest.GetMilestoneIndex() != last.Index {
		log.Fatalf("the state is at milestone %d, and the node at %d", last.Index, latest.GetMilestoneIndex())
	}

	stopped, _ := signal.NotifyContext(ctx, syscall.SIGTERM)
	for {
		select {
		case <-stopped.Done():
			return
		case <-time.After(must(time.ParseDuration(config.Coordinator.Interval))):
			last = issue(node, last, path)
		}
	}
}
