# DCF, the consensus library of openGauss (tried on v5.1.0).
#
# Two nodes share one TCP connection for each priority, and a new connection waits for the old one to
# end. So DCF may lose a message, but never sees one twice or out of order, and it counts votes on that
# assumption. Hence no type is duplicable, and a delay blocks the thread.
version: 1
name: dcf
messages:
  - {name: APPEND_LOG_RPC_REQ, value: MEC_CMD_APPEND_LOG_RPC_REQ, term: true}
  - {name: APPEND_LOG_RPC_ACK, value: MEC_CMD_APPEND_LOG_RPC_ACK, term: true}
  - {name: VOTE_REQUEST_RPC_REQ, value: MEC_CMD_VOTE_REQUEST_RPC_REQ, term: true}
  - {name: VOTE_REQUEST_RPC_ACK, value: MEC_CMD_VOTE_REQUEST_RPC_ACK, term: true}
  - {name: STATUS_CHECK_RPC_REQ, value: MEC_CMD_STATUS_CHECK_RPC_REQ, term: true} # the heartbeat; every role sends it
  - {name: STATUS_CHECK_RPC_ACK, value: MEC_CMD_STATUS_CHECK_RPC_ACK, term: true}
  - {name: PROMOTE_LEADER_RPC_REQ, value: MEC_CMD_PROMOTE_LEADER_RPC_REQ, term: true}
send:
  - file: mec_api.c
    function: mec_send_data # broadcasts come through here too
    type: pack->head->cmd
    only: conan_dcf_is_traffic(pack->head)
    leader: conan_dcf_leads(pack->head->stream_id)
    candidate: conan_dcf_campaigns(pack->head->stream_id)
    peer: pack->head->dst_inst
    term: conan_dcf_add_to_term(pack->head, {{by}});
    drop: mec_release_pack(pack); return CM_SUCCESS;
receive:
  - file: mec_queue.c
    function: dtc_recv_proc # batches have been split and decompressed, and this thread handles the message
    type: head->cmd
    only: conan_dcf_is_traffic(head)
    leader: conan_dcf_leads(head->stream_id)
    candidate: conan_dcf_campaigns(head->stream_id)
    peer: head->src_inst
    term: conan_dcf_add_to_term(head, {{by}});
    drop: return;
# Each stream has a log and a leader of its own. openGauss uses stream 1.
became:
  - file: elc_stream.c
    function: elc_stream_set_role
    only: stream_id == 1
    leader: role == DCF_ROLE_LEADER
    candidate: role == DCF_ROLE_CANDIDATE || role == DCF_ROLE_PRE_CANDIDATE
    term: elc_stream_get_current_term(stream_id)
  - file: elc_stream.c
    function: elc_stream_set_term
    # A leader takes a rival's term just before it steps down, and does not lead in that term.
    only: stream_id == 1 && g_stream_list[1].node_role != DCF_ROLE_LEADER
    leader: "0"
    candidate: g_stream_list[1].node_role == DCF_ROLE_CANDIDATE || g_stream_list[1].node_role == DCF_ROLE_PRE_CANDIDATE
    term: current_term
committed:
  - file: rep_common.c
    function: rep_apply_proc # applies only what is on this node's disk
    statement: '"[REP]apply index='
    only: stream_id == 1
    index: index
    term: ENTRY_TERM(entry)
    checksum: ENTRY_DATA_CHKSUM(entry)
identity:
  - {file: metadata.c, function: md_init, id: node_id}
helpers:
  - file: mec_api.c
    function: mec_send_data
    code: |
      /* Unlike elc_get_node_role it takes no latch, which a sender may already hold. */
      dcf_role_t elc_stream_get_role(uint32 stream_id);

      int conan_dcf_leads(uint32 stream)
      {
          return elc_stream_get_role(stream) == DCF_ROLE_LEADER;
      }

      int conan_dcf_campaigns(uint32 stream)
      {
          dcf_role_t role = elc_stream_get_role(stream);
          return role == DCF_ROLE_CANDIDATE || role == DCF_ROLE_PRE_CANDIDATE;
      }

      /* A message that is too large for one buffer travels in fragments, which pass untouched. */
      int conan_dcf_is_traffic(const mec_message_head_t *head)
      {
          return head->src_inst != head->dst_inst && head->stream_id < CM_MAX_STREAM_COUNT &&
                 !CS_MORE_DATA(head->flags) && !CS_END_DATA(head->flags);
      }

      void conan_dcf_add_to_term(mec_message_head_t *head, int64_t by)
      {
          /* The offsets follow the encoders in rep_msg_pack.c and elc_msg_pack.c. */
          static const unsigned char offsets[MEC_CMD_CEIL] = {
              [MEC_CMD_APPEND_LOG_RPC_REQ] = 24, [MEC_CMD_APPEND_LOG_RPC_ACK] = 16,
              [MEC_CMD_STATUS_CHECK_RPC_REQ] = 24, [MEC_CMD_STATUS_CHECK_RPC_ACK] = 24,
          };
          *(uint64 *)((char *)(head + 1) + offsets[head->cmd]) += (uint64)by;
      }
  - file: mec_queue.c
    function: dtc_recv_proc
    code: |
      int conan_dcf_leads(uint32 stream);
      int conan_dcf_campaigns(uint32 stream);
      int conan_dcf_is_traffic(const mec_message_head_t *head);
      void conan_dcf_add_to_term(mec_message_head_t *head, int64_t by);
