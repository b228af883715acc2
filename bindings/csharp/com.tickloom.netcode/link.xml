<!--
  Tickloom finds a state's fields by reflection, so none may be stripped. Unity reads this file only
  under Assets: copy it there, and name the assembly of your own game in it.
-->
<linker>
  <assembly fullname="Tickloom" preserve="all" />
  <assembly fullname="Assembly-CSharp" ignoreIfMissing="1">
    <namespace fullname="Tickloom.Sample" preserve="all" />
  </assembly>
</linker>
