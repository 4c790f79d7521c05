// Gives each order its customer's name. The two inputs may have different formats:
//   join run orders customers=customers.csv orders=orders.jsonl

#include "sheaf/fields.hpp"
#include "sheaf/main.hpp"

namespace {

/// A customer has a name, and an order an amount.
struct Side {
  bool is_customer = false;
  std::string text;
  static constexpr auto fields = std::tuple{&Side::is_customer, &Side::text};
};

using Emit = sheaf::Emit<std::int64_t, Side>;

void emit_side(const sheaf::Record& record, bool is_customer, Emit& emit) {
  std::string scratch;
  const sheaf::Field id = sheaf::convert(record.fields[0], sheaf::Kind::int64, scratch);
  if (id.is_null()) throw sheaf::Error("the customer's number is missing");
  emit(id.integer,
       {is_customer,
        std::string(sheaf::convert(record.fields[1], sheaf::Kind::text, scratch).bytes)});
}

struct Customers {
  static constexpr bool stateless = true;
  static constexpr const char* input = "customers";
  struct Settings {
    static void prepare(sheaf::Setup& setup) { setup.read_fields({"id", "name"}); }
  };
  static void map(const sheaf::Record& record, Emit& emit) { emit_side(record, true, emit); }
};

struct Orders {
  static constexpr bool stateless = true;
  static constexpr const char* input = "orders";
  struct Settings {
    static void prepare(sheaf::Setup& setup) { setup.read_fields({"customer", "amount"}); }
  };
  static void map(const sheaf::Record& record, Emit& emit) { emit_side(record, false, emit); }
};

/// The customer arrives first, because its mapper is named first.
struct NameOrders {
  static constexpr bool stateless = true;

  static void reduce(std::int64_t id, sheaf::Values<Side>& sides,
                     sheaf::Emit<std::int64_t, std::pair<std::string, std::string>>& emit) {
    std::optional<std::string> name;
    for (const Side& side : sides) {
      if (side.is_customer && name) throw sheaf::Error("two customers have this number");
      if (side.is_customer) {
        name = side.text;
      } else if (name) {
        emit(id, {*name, side.text});
      } else {
        emit.task().count("ORDERS_WITHOUT_CUSTOMER");
      }
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  return sheaf::main(argc, argv, {sheaf::join<NameOrders, Customers, Orders>("orders")});
}
