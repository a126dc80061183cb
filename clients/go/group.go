package conan

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"sync"
	"sync/atomic"
)

// A named group has the same number on every node: this bit, with a hash of its name.
const namedGroup = 1 << 31

var groups sync.Map // name to *Instance

// Group returns this process's instance of one Raft group among several. The name is text or a number,
// and must be the same on all of the group's nodes.
func Group(name interface{}) *Instance {
	text, isText := name.(string)
	if !isText {
		text = fmt.Sprint(name)
	}
	if found, ok := groups.Load(text); ok {
		return found.(*Instance)
	}
	hash := fnv.New32a()
	hash.Write([]byte(text))
	found, known := groups.LoadOrStore(text, &Instance{number: namedGroup | hash.Sum32()})
	if !known {
		found.(*Instance).reportName([]byte(text))
	}
	return found.(*Instance)
}

// group returns the number of a named group, and 0 for any other instance.
func (i *Instance) group() uint32 {
	if number := atomic.LoadUint32(&i.number); number&namedGroup != 0 {
		return number
	}
	return 0
}

// reportName puts the name in as many events as it takes, with zeros after its end.
func (i *Instance) reportName(name []byte) {
	for event := uint64(eventGroupName); event == eventGroupName || len(name) > 0; event = eventGroupNameRest {
		var part [24]byte
		name = name[copy(part[:], name):]
		word := binary.LittleEndian.Uint64
		i.report(event, word(part[:]), word(part[8:]), word(part[16:]))
	}
}
