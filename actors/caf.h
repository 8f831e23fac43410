#pragma once

#include <utility>

#include "caf/actor_system.hpp"
#include "caf/actor_system_config.hpp"
#include "caf/allowed_unsafe_message_type.hpp"
#include "caf/scoped_actor.hpp"
#include "caf/send.hpp"
#include "caf/typed_actor.hpp"
#include "caf/typed_event_based_actor.hpp"

// All that depends on CAF's version.
namespace ensig {

// An actor that takes these messages, and answers with messages of its own, never with replies.
template <typename... Messages>
using Accepts = caf::typed_actor<caf::reacts_to<Messages>...>;

// Messages never leave the process, so they need neither serialisation nor a type id.
#define ENSIG_LOCAL_MESSAGE(Type) CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ensig::Type)

template <typename Handle, typename Message>
void Send(const Handle& receiver, Message message) {
  caf::anon_send(receiver, std::move(message));
}

template <typename Actor, typename Message>
void Remind(Actor* self, std::chrono::milliseconds delay, Message message) {
  self->delayed_send(self, delay, std::move(message));
}

template <typename Handle>
void Dismiss(const Handle& actor) {
  caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
}

// Scheduled actors only pass messages and log events. With two threads, a slow disk does not stop
// the messages. Work stealing would spin.
inline void Configure(caf::actor_system_config& config) {
  config.set("scheduler.policy", caf::atom("sharing"));
  config.set("scheduler.max-threads", 2);
}

}  // namespace ensig
