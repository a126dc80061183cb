package wire

// This file is also compiled into every simulated program, as part of package syscall, so it imports nothing.

// A Disk is one folder of the world, on which a machine's file operations can be slow, fail or be undone.
// It is in the shared memory: the driver sets its faults, and the machine's process keeps its journal.
type Disk struct {
	// Folder is its path after Root, such as "/n1", up to the first zero byte. It is empty for a machine with no disk.
	Folder [256]byte
	// SyncTime is the nanoseconds that each sync takes, or 0 for the usual latency.
	SyncTime int64
	// Broken and Full count the faults in effect that make operations fail with EIO and ENOSPC.
	Broken, Full int64
	// LastFailure is the world's wall clock, in Unix nanoseconds, when an operation last failed for one of those.
	LastFailure int64
	// Journaled says that every change is to be noted, and JournalSize is how many bytes of the journal are valid.
	Journaled   bool
	JournalSize int64
}

// Journals is the folder, under Root, that has a folder for each journaled machine, named by its number. That one
// holds the file JournalName, and a hard link to each file that a change has removed, named by the change's offset.
const Journals, JournalName = "journals", "journal"

// The kinds of change. A program's hook hears of those before ChangeKinds by these numbers.
const (
	ChangeWrite = iota
	ChangeSync
	ChangeCreate
	ChangeRename
	ChangeRemove
	ChangeKinds
	// ChangeResize is a write to the hook.
	ChangeResize
	// ChangeSyncAll is a sync to the hook.
	ChangeSyncAll
)

// A Change is the head of a record in a journal, with what it takes to undo it. Three strings of bytes follow:
// the path after Root, the other path of a rename or link, and the file's bytes that the change replaced.
type Change struct {
	Kind  int64
	Inode uint64
	// Offset and Length are those of a write. For a resize, Offset is the new size. For a sync it is the size
	// of the journal when the sync began, since only what came before is covered.
	Offset, Length int64
	// OldSize is the size of the file before a write or a resize. For a removal it is 1 for a folder.
	OldSize                           int64
	PathBytes, OtherBytes, SavedBytes int64
}
