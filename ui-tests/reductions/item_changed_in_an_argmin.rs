use batch::batch;

struct Bid(u32, String);

impl Bid {
    fn take_name(&mut self) -> String { std::mem::take(&mut self.1) }
}

fn item_changed_in_an_argmin(bids: &mut [Bid], mut best: u32, mut name: String) -> String {
    batch!(for bid in bids { if bid.0 < best { best = bid.0; name = bid.take_name(); } });
    name
}

fn main() {}
