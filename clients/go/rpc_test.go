package conan

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"conan.example/conan/internal/protocol"
)

func FuzzDecode(f *testing.F) {
	f.Add(int64(300e6), []byte{0x7a, 0x01, 0xff})
	f.Fuzz(func(t *testing.T, stall int64, junk []byte) {
		decode(junk)
		message, err := proto.Marshal(&protocol.ReportReply{StallNs: stall})
		if got := decode(message); err != nil || got != [6]uint64{1: uint64(stall)} {
			t.Errorf("%d became %v: %v", stall, got, err)
		}
	})
}
