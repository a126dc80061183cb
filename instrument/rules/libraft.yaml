# Canonical's C Raft library, as Debian ships it (libraft-dev 0.15). It comes without its source, so the
# hooks go into the program: they wrap the raft_io and raft_fsm that it hands to raft_init.
version: 1
name: libraft
messages:
  - {name: APPEND_ENTRIES, value: RAFT_IO_APPEND_ENTRIES, duplicable: true, term: true}
  - {name: APPEND_ENTRIES_RESULT, value: RAFT_IO_APPEND_ENTRIES_RESULT, duplicable: true, term: true}
  - {name: REQUEST_VOTE, value: RAFT_IO_REQUEST_VOTE, duplicable: true, term: true}
  - {name: REQUEST_VOTE_RESULT, value: RAFT_IO_REQUEST_VOTE_RESULT, duplicable: true, term: true}
  - {name: INSTALL_SNAPSHOT, value: RAFT_IO_INSTALL_SNAPSHOT, term: true}
  - {name: TIMEOUT_NOW, value: RAFT_IO_TIMEOUT_NOW, term: true}
send:
  - function: conan_raft_transmit
    type: message->type
    leader: conan_raft->state == RAFT_LEADER
    candidate: conan_raft->state == RAFT_CANDIDATE
    peer: message->server_id
    term: message->request_vote.term += (raft_term){{by}}; # every type starts with its term
    later: conan_raft_hold(conan_raft_send_held, message, {{nanos}});
    drop: conan_raft_confirm_later(request, done); return 0;
receive:
  - function: conan_raft_receive
    type: message->type
    leader: conan_raft->state == RAFT_LEADER
    candidate: conan_raft->state == RAFT_CANDIDATE
    peer: message->server_id
    term: message->request_vote.term += (raft_term){{by}};
    later: conan_raft_hold(conan_raft_receive_held, message, {{nanos}});
    drop: conan_raft_free_payload(message); return;
helpers:
  - statement: raft_init(
    code: |
      #include <stdlib.h>
      #include <string.h>

      static struct raft *conan_raft;
      /* What the program and the library gave, before they were wrapped. */
      static struct raft_io conan_raft_io;
      static struct raft_fsm conan_raft_fsm;
      static raft_io_tick_cb conan_raft_on_tick;
      static raft_io_recv_cb conan_raft_on_message;

      /* The library runs on one thread, so what is held waits for a tick of its clock. */
      static struct conan_raft_held {
          struct raft_io_send request;
          struct raft_message message;
          struct raft_io_send *unconfirmed;
          void (*release)(struct conan_raft_held *);
          raft_time due;
          struct conan_raft_held *next;
      } *conan_raft_waiting;

      static void conan_raft_report_role(void)
      {
          static unsigned short state;
          static raft_term term;
          if (state != conan_raft->state || term != conan_raft->current_term) {
              state = conan_raft->state;
              term = conan_raft->current_term;
              conan_became(state == RAFT_LEADER ? CONAN_LEADER : state == RAFT_CANDIDATE ? CONAN_CANDIDATE : CONAN_FOLLOWER, term);
          }
      }

      /* The copy has the layout of a message off the network: all entries lie in one batch. */
      static void conan_raft_copy_entries(struct raft_append_entries *append)
      {
          const struct raft_entry *from = append->entries;
          size_t size = 0;
          for (unsigned i = 0; i < append->n_entries; i++) {
              size += from[i].buf.len;
          }
          char *batch = raft_malloc(size + 1), *next = batch;
          append->entries = raft_calloc(append->n_entries, sizeof *from);
          for (unsigned i = 0; i < append->n_entries; i++) {
              append->entries[i] = from[i];
              append->entries[i].batch = batch;
              append->entries[i].buf.base = memcpy(next, from[i].buf.base, from[i].buf.len);
              next += from[i].buf.len;
          }
      }

      static void conan_raft_copy_snapshot(struct raft_install_snapshot *snapshot)
      {
          struct raft_configuration from = snapshot->conf;
          raft_configuration_init(&snapshot->conf);
          for (unsigned i = 0; i < from.n; i++) {
              raft_configuration_add(&snapshot->conf, from.servers[i].id, from.servers[i].address, from.servers[i].role);
          }
          snapshot->data.base = memcpy(raft_malloc(snapshot->data.len + 1), snapshot->data.base, snapshot->data.len);
      }

      static void conan_raft_free_payload(struct raft_message *message)
      {
          if (message->type == RAFT_IO_APPEND_ENTRIES && message->append_entries.n_entries > 0) {
              raft_free(message->append_entries.entries[0].batch);
              raft_free(message->append_entries.entries);
          } else if (message->type == RAFT_IO_INSTALL_SNAPSHOT) {
              raft_configuration_close(&message->install_snapshot.conf);
              raft_free(message->install_snapshot.data.base);
          }
      }

      static struct conan_raft_held *conan_raft_enqueue(void (*release)(struct conan_raft_held *), int64_t nanos)
      {
          struct conan_raft_held **last = &conan_raft_waiting;
          while (*last != NULL) {
              last = &(*last)->next;
          }
          *last = calloc(1, sizeof **last);
          (*last)->release = release;
          (*last)->due = conan_raft_io.time(conan_raft->io) + (raft_time)(nanos / 1000000);
          return *last;
      }

      static void conan_raft_hold(void (*release)(struct conan_raft_held *), const struct raft_message *message, int64_t nanos)
      {
          struct raft_message *copy = &conan_raft_enqueue(release, nanos)->message;
          *copy = *message;
          copy->server_address = strdup(message->server_address);
          if (copy->type == RAFT_IO_APPEND_ENTRIES && copy->append_entries.n_entries > 0) {
              conan_raft_copy_entries(&copy->append_entries);
          } else if (copy->type == RAFT_IO_APPEND_ENTRIES) {
              copy->append_entries.entries = NULL;
          } else if (copy->type == RAFT_IO_INSTALL_SNAPSHOT) {
              conan_raft_copy_snapshot(&copy->install_snapshot);
          }
      }

      static void conan_raft_forget(struct conan_raft_held *held)
      {
          free((char *)held->message.server_address);
          free(held);
      }

      static void conan_raft_held_was_sent(struct raft_io_send *request, int status)
      {
          struct conan_raft_held *held = request->data;
          (void)status;
          conan_raft_free_payload(&held->message);
          conan_raft_forget(held);
      }

      static void conan_raft_send_held(struct conan_raft_held *held)
      {
          held->request.data = held;
          if (conan_raft_io.send(conan_raft->io, &held->request, &held->message, conan_raft_held_was_sent) != 0) {
              conan_raft_held_was_sent(&held->request, 0);
          }
      }

      static void conan_raft_receive_held(struct conan_raft_held *held)
      {
          conan_raft_on_message(conan_raft->io, &held->message);
          conan_raft_forget(held);
      }

      static void conan_raft_confirm(struct conan_raft_held *held)
      {
          if (held->request.cb != NULL) {
              held->request.cb(held->unconfirmed, 0);
          }
          conan_raft_forget(held);
      }

      /* A message that the network loses has still been sent, and the library must hear so after send returns. */
      static void conan_raft_confirm_later(struct raft_io_send *request, raft_io_send_cb done)
      {
          struct conan_raft_held *held = conan_raft_enqueue(conan_raft_confirm, 0);
          held->unconfirmed = request;
          held->request.cb = done;
      }

      static void conan_raft_tick(struct raft_io *io)
      {
          raft_time now = conan_raft_io.time(io);
          for (struct conan_raft_held **link = &conan_raft_waiting; *link != NULL;) {
              struct conan_raft_held *held = *link;
              if (held->due > now) {
                  link = &held->next;
                  continue;
              }
              *link = held->next;
              held->release(held);
          }
          conan_raft_on_tick(io);
          conan_raft_report_role();
      }

      static int conan_raft_transmit(struct raft_io *io, struct raft_io_send *request, struct raft_message *message, raft_io_send_cb done)
      {
          return conan_raft_io.send(io, request, message, done);
      }

      static int conan_raft_send(struct raft_io *io, struct raft_io_send *request, const struct raft_message *message, raft_io_send_cb done)
      {
          struct raft_message changeable = *message;
          conan_raft_report_role();
          return conan_raft_transmit(io, request, &changeable, done);
      }

      static void conan_raft_receive(struct raft_io *io, struct raft_message *message)
      {
          conan_raft_on_message(io, message);
          conan_raft_report_role();
      }

      static int conan_raft_start(struct raft_io *io, unsigned milliseconds, raft_io_tick_cb tick, raft_io_recv_cb receive)
      {
          conan_raft_on_tick = tick;
          conan_raft_on_message = receive;
          return conan_raft_io.start(io, milliseconds, conan_raft_tick, conan_raft_receive);
      }

      static int conan_raft_apply(struct raft_fsm *fsm, const struct raft_buffer *command, void **result)
      {
          const struct raft_log *log = &conan_raft->log;
          raft_index index = conan_raft->last_applied + 1;
          raft_term term = log->entries[(log->front + index - log->offset - 1) % log->size].term;
          conan_committed(index, term, conan_checksum(command->base, command->len));
          return conan_raft_fsm.apply(fsm, command, result);
      }

      static int conan_raft_wrap(struct raft *raft, struct raft_io *io, struct raft_fsm *fsm, raft_id id, const char *address)
      {
          conan_raft = raft;
          conan_raft_io = *io;
          conan_raft_fsm = *fsm;
          io->start = conan_raft_start;
          io->send = conan_raft_send;
          fsm->apply = conan_raft_apply;
          conan_identify(id);
          return raft_init(raft, io, fsm, id, address);
      }
      #define raft_init conan_raft_wrap
