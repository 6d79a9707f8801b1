//! The plugin's trees of entity types and damage types. A test of a type holds for its descendants.

/// A hierarchy of types, as each parent with its children's names. The first parent is the root.
pub(super) struct TypeTree(&'static [(&'static str, &'static str)]);

pub(super) const ENTITIES: TypeTree = TypeTree(&[
    ("entity", "living nonliving"),
    ("living", "animal human mob ambient snowman"),
    ("ambient", "bat"),
    ("animal", "chicken cow horse ocelot pig sheep squid wolf"),
    ("wolf", "wolf_wild wolf_angry wolf_tame"),
    ("human", "player npc"),
    ("npc", "villager irongolem"),
    (
        "mob",
        "blaze cavespider creeper ender_dragon enderman ghast giant magma_cube mushroom_cow pigzombie silverfish skeleton",
    ),
    ("mob", "slime spider witch wither zombie"),
    ("creeper", "creeper_normal creeper_charged"),
    ("pigzombie", "pigzombie_normal pigzombie_angry"),
    ("skeleton", "normal_skeleton wither_skeleton"),
    ("slime", "slime_small slime_medium slime_large slime_huge slime_other"),
    ("spider", "spider_jockey spider_riderless"),
    ("nonliving", "projectile tntprimed fallingblock vehicle painting item experienceorb endersignal"),
    ("vehicle", "boat minecart"),
    ("projectile", "arrow egg enderpearl expbottle fireball fishingrod potion snowball wither_skull"),
    ("fireball", "fireball_small"),
]);

pub(super) const DAMAGE: TypeTree = TypeTree(&[
    ("", "living projectile unknown nature"),
    (
        "nature",
        "contact custom drowning explosion fall fire burn lava lightning magic poison starvation suffocation suicide void",
    ),
    ("explosion", "explosion_entity explosion_block"),
]);

impl TypeTree {
    pub fn all(&self) -> Vec<&'static str> {
        self.family(self.0[0].0)
    }

    /// `name` and its descendants.
    pub fn family(&self, name: &'static str) -> Vec<&'static str> {
        // The root of the damage types has no name.
        let mut family = if name.is_empty() { Vec::new() } else { vec![name] };
        for (_, children) in self.0.iter().filter(|(parent, _)| *parent == name) {
            family.extend(children.split(' ').flat_map(|child| self.family(child)));
        }
        family
    }
}
