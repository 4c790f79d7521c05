// Java records as a C++ struct, into a MapFile by symbol:
//   trades run large DUMPS --writer mapfile --value-class example.Trade -o large
// Each value is written just as the Java class would write it.

#include "sheaf/java.hpp"
#include "sheaf/main.hpp"

namespace {

struct Trade {
  sheaf::java::Utf symbol;
  std::int64_t time = 0;
  double price = 0;
  std::int32_t shares = 0;

  static constexpr auto fields =
      std::tuple{&Trade::symbol, &Trade::time, &Trade::price, &Trade::shares};
  static constexpr std::array names{"symbol", "time", "price", "shares"};
};

struct LargeTrades {
  static constexpr bool stateless = true;

  static void map(const Trade& trade, sheaf::Emit<std::string, Trade>& emit) {
    if (trade.shares >= 1000) emit(trade.symbol, trade);
  }
};

}  // namespace

int main(int argc, char** argv) {
  return sheaf::main(argc, argv, {sheaf::job<LargeTrades>("large")});
}
